#!/usr/bin/python3
"""Runs programs alone and under the preload, in turns, and compares their time, peak memory and result.

Each ratio is the median over rounds of the preload's figure divided by the plain program's. It exits with 1 if a result
differs. It needs the `workloads` target and 4 GiB of memory, and leaves out a program that is not installed.
"""

import argparse
import ctypes.util
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from gains import digits, duration, in_turns

ROOT = Path(__file__).resolve().parent.parent
ALLOCATORS = {"glibc": "c", "jemalloc": "jemalloc", "mimalloc": "mimalloc", "tcmalloc": "tcmalloc_minimal"}

# Each is run by the shell in an empty folder, and prints its result. A line `figure: NANOSECONDS` is a time of its own.
PROGRAMS = {
    "fill/16": "workloads fill 16",
    **{f"churn/malloc/{threads}": f"workloads churn {threads}" for threads in (1, 2, 8, 32)},
    **{f"churn/{way}/8": f"workloads churn 8 {way}" for way in ("mmap", "new", "pinned", "niced")},
    "one_thread": "workloads one_thread",
    "reservation": "workloads reservation",
    "small": "workloads small 0",
    "small/pending": "workloads small 128",
    "buffers/python": 'python3 "$ROOT/scripts/runtimes/freeze.py" buffers',
    "buffers/java": 'java "$ROOT/scripts/runtimes/Freeze.java" buffers',
    "memories/node": """node -e 'let sum = 0;
        for (let i = 0; i < 3000; ++i) sum += ++new Uint8Array(new WebAssembly.Memory({initial: 1}).buffer)[i];
        console.log(sum)'""",
    "freeze/python": 'python3 "$ROOT/scripts/runtimes/freeze.py"',
    "freeze/java": 'java "$ROOT/scripts/runtimes/Freeze.java"',
    "real/compiler": """g++ -std=c++20 -O2 -I "$ROOT/include" -I "$ROOT/src" -c "$ROOT/src/memory/purge.cpp"
        sha256sum purge.o""",
    "real/git": """git clone --quiet --no-local "$ROOT" copy && cd copy
        git gc --quiet && git fsck --strict --no-progress && git log --patch -20 | sha256sum""",
    "real/javac": 'javac -d . "$ROOT/scripts/runtimes/Freeze.java" && sha256sum ./*.class',
    "real/sort": "seq 2000000 | sort --parallel=4 --buffer-size=256M -r | sha256sum",
    "real/xz": "xz --version >/dev/null && seq 300000 | xz -6 --threads=4 --block-size=1MiB | xz -d | sha256sum",
    "real/redis": """redis-server --port 0 --unixsocket socket --enable-debug-command local >log &
        trap "kill $! 2>/dev/null || true" EXIT
        until [ -S socket ]; do kill -0 $! && sleep 0.01; done
        printf '%s\\n' 'debug populate 100 small 70000' 'debug populate 4 large 40000000' bgsave 'unlink large:1' \\
            'del large:2' 'debug digest' 'shutdown nosave' | redis-cli -s socket
        wait $!""",
}
CYCLE_SIZES = [16, 4096, 128 << 10, 384 << 10, 3 << 20, 24 << 20, 64 << 20]


@dataclass(frozen=True)
class Run:
    nanoseconds: float
    peak_bytes: float
    figure: float
    result: str


def run(command: str, environment: dict[str, str]) -> Run:
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile("w+") as output:
        begin = time.monotonic_ns()
        with subprocess.Popen(["sh", "-ec", command], cwd=folder, env=environment, stdout=output) as process:
            _, status, usage = os.wait4(process.pid, 0)
        elapsed = time.monotonic_ns() - begin
        output.seek(0)
        text = output.read()
    if status != 0:
        sys.exit(f"This failed with LD_PRELOAD='{environment.get('LD_PRELOAD', '')}':\n{command}")
    figure = re.search(r"^figure: (.*)\n", text, re.MULTILINE)
    return Run(elapsed, usage.ru_maxrss * 1024, float(figure[1]) if figure else 0,
               text.replace(figure[0], "") if figure else text)


def compare(name: str, sides: list[tuple[str, dict[str, str]]], rounds: int) -> bool:
    """Prints one row for the second side against the first, and returns whether all results were the same."""
    plain, ours = in_turns(range(2), lambda side: run(*sides[side]), rounds).values()
    cells = []
    for field in ("nanoseconds", "peak_bytes", "figure"):
        before, after = ([getattr(one, field) for one in side] for side in (plain, ours))
        shown = f"{median(before) / 2**20:.0f} MiB" if field == "peak_bytes" else duration(median(before))
        cells.append(f"{shown}, {digits(median(a / b for a, b in zip(after, before)))}×" if all(before) else "")
    same = len({one.result for one in plain + ours}) == 1
    print("|", " | ".join([name, *cells, "same" if same else "**DIFFERENT**"]), "|", flush=True)
    return same


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", default="", help="only the programs whose name matches this expression")
    parser.add_argument("--allocators", nargs="+", choices=ALLOCATORS, default=list(ALLOCATORS))
    parser.add_argument("--above", default="", help="the size of a large block; 4KiB uses the release all the time")
    parser.add_argument("--library", action="store_true", help="compare a default MemoryResource with new and delete")
    arguments = parser.parse_args()
    build = arguments.build.resolve()
    common = {**os.environ, "ROOT": str(ROOT), "PATH": f"{build}/test/bin:{os.environ['PATH']}",
              "VMCOST_RELEASE_ABOVE": arguments.above}
    if not (build / "test/bin/workloads").exists():
        parser.error(f"build the target `workloads` in {build} first")

    print("| Program | Time alone, and ratio | Peak memory | Its own figure | Result |\n|---|---|---|---|---|")
    same = True
    for allocator in arguments.allocators:
        library = ctypes.util.find_library(ALLOCATORS[allocator])
        if library is None:
            parser.error(f"{allocator} is not installed")
        alone = {**common, "LD_PRELOAD": library}
        cured = {**common, "LD_PRELOAD": f"{build}/lib/libvmcost-preload.so {library}"}
        pairs = {name: [(command, alone), (command, cured)] for name, command in PROGRAMS.items()}
        if arguments.library:
            pairs = {f"{size} bytes": [(f"workloads cycle {size} {way}", alone) for way in ("new", "resource")]
                     for size in CYCLE_SIZES}
        for name, sides in pairs.items():
            if re.search(arguments.only, name) and shutil.which(sides[0][0].split()[0], path=common["PATH"]):
                same &= compare(f"{name}, {allocator}", sides, arguments.rounds)
    return 0 if same else 1


if __name__ == "__main__":
    sys.exit(main())
