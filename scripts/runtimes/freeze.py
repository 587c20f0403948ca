"""One thread deletes a buffer of 1 GiB. Another, the ticker, wakes every 0.1 ms.

The figure is the ticker's worst gap from the `del` until 0.3 s after it. The result says whether the memory is back
with the kernel a second after it. With the argument `buffers`, eight threads make and drop buffers of 64 MiB instead.
"""

import os
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

SIZE = 1 << 30
gaps: list[int] = []


def tick() -> None:
    last = time.monotonic_ns()
    while True:
        time.sleep(0.0001)
        now = time.monotonic_ns()
        gaps.append(now - last)
        last = now


def resident() -> int:
    return int(Path("/proc/self/statm").read_text(encoding="ascii").split()[1]) * os.sysconf("SC_PAGE_SIZE")


def use_buffer(value: int) -> int:
    buffer = bytes([value]) * (64 << 20)
    time.sleep(0.001)
    return sum(buffer[::1 << 20])


def freeze() -> None:
    buffer = b"x" * SIZE
    before = resident()
    threading.Thread(target=tick, daemon=True).start()
    time.sleep(0.3)
    gaps.clear()
    del buffer
    time.sleep(0.3)
    gap = max(gaps)
    time.sleep(0.7)
    print(f"figure: {gap}\nreturned: {before - resident() > 0.9 * SIZE}")


if __name__ == "__main__":
    if sys.argv[1:] == ["buffers"]:
        print(sum(ThreadPoolExecutor(8).map(use_buffer, range(24))))
    else:
        freeze()
