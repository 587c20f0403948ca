"""Headless Chromium, recording its console and its requests."""
import json
import os
import shutil
from typing import Any

from selenium import webdriver
from selenium.webdriver.chrome.service import Service

FLAGS = ['--headless', '--disable-gpu', '--disable-quic', '--no-first-run', '--disable-background-networking',
         '--disable-component-update', '--disable-sync', '--disable-dev-shm-usage']


def on_path(*names: str) -> str:
    for name in names:
        if path := shutil.which(name):
            return path
    raise FileNotFoundError(f'{names[0]} is not on PATH; ./dev test installs it')


def start() -> Any:
    options: Any = webdriver.ChromeOptions()
    options.binary_location = on_path('chromium', 'chromium-browser', 'google-chrome')
    # Chromium will not start its sandbox as root.
    for flag in FLAGS + (['--no-sandbox'] if os.geteuid() == 0 else []):
        options.add_argument(flag)
    options.set_capability('goog:loggingPrefs', {'browser': 'ALL', 'performance': 'ALL'})
    return webdriver.Chrome(service=Service(on_path('chromedriver')), options=options)


def emulate(driver: Any, width: int, theme: str) -> None:
    driver.execute_cdp_cmd('Emulation.setDeviceMetricsOverride',
                           {'width': width, 'height': 900, 'deviceScaleFactor': 1, 'mobile': False})
    driver.execute_cdp_cmd('Emulation.setEmulatedMedia',
                           {'features': [{'name': 'prefers-color-scheme', 'value': theme}]})


def console(driver: Any) -> list[str]:
    """What was logged since the last call."""
    return [entry['message'] for entry in driver.get_log('browser')]


def requests(driver: Any) -> list[str]:
    """The addresses that reports asked for since the last call, besides their own."""
    events = [json.loads(entry['message'])['message'] for entry in driver.get_log('performance')]
    sent = [event['params'] for event in events if event['method'] == 'Network.requestWillBeSent']
    return [one['request']['url'] for one in sent if one['documentURL'].startswith('file:')
            and one['request']['url'] not in (one['documentURL'], 'data:,')]
