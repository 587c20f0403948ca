"""Makes reports with the command that $VMCOST names, and opens them from file:// as a reader would."""
import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

from selenium.webdriver.common.by import By

import browser
import invented

# Goes through the options of every menu, and returns how many there were.
TRY_EVERY_OPTION = '''
  let tried = 0;
  for (let i = 0; i < document.querySelectorAll('select').length; ++i) {
    const select = document.querySelectorAll('select')[i];
    for (const option of [...select.options].reverse()) {
      select.value = option.value;
      select.dispatchEvent(new Event('change'));
      ++tried;
    }
  }
  return tried;'''


class Reader(unittest.TestCase):
    driver: Any

    @classmethod
    def setUpClass(cls) -> None:
        cls.driver = browser.start()
        cls.addClassCleanup(cls.driver.quit)

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix='vmcost page ')))

    def tearDown(self) -> None:
        self.assertEqual(browser.console(self.driver), [])
        self.assertEqual(browser.requests(self.driver), [])

    def open(self, *inputs: Path | str, width: int = 1280, theme: str = 'light') -> None:
        page = self.folder / 'report.html'
        subprocess.run([os.environ['VMCOST'], 'report', *inputs, '--out', page], check=True, stdout=subprocess.DEVNULL)
        browser.emulate(self.driver, width, theme)
        self.driver.get(page.as_uri())

    def suite(self) -> list[Path]:
        return [invented.suite(self.folder / 'one.json', 'one', stalls=True),
                invented.suite(self.folder / 'two.json', 'two', stalls=False)]

    def find(self, selector: str) -> Any:
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector: str) -> list[str]:
        script = 'return [...document.querySelectorAll(arguments[0])].map((node) => node.textContent)'
        return list(self.driver.execute_script(script, selector))

    def marks(self, figure: str) -> list[dict[str, Any]]:
        script = 'return Chart.getChart(arguments[0]).data.datasets.flatMap((dataset) => dataset.data)'
        return list(self.driver.execute_script(script, self.find(f'#{figure} canvas')))

    def ticks(self, figure: str, axis: str) -> list[str]:
        script = 'return Chart.getChart(arguments[0]).scales[arguments[1]].ticks.map((tick) => tick.label)'
        return list(self.driver.execute_script(script, self.find(f'#{figure} canvas'), axis))

    def menu(self, figure: str, label: str) -> Any:
        return self.driver.find_element(By.XPATH, f'//*[@id="{figure}"]//label[text()="{label}"]/select')

    def chosen(self, figure: str, label: str) -> str:
        return str(self.menu(figure, label).get_property('value'))

    def overflow(self, selector: str) -> int:
        return int(self.driver.execute_script('return arguments[0].scrollWidth - arguments[0].clientWidth',
                                              self.find(selector)))
