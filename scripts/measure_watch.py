#!/usr/bin/python3
"""Measures how often `vmcost watch` is right and what it costs, and prints a table.

Build its program first: cmake --build --preset release --target planted
"""

import argparse
import contextlib
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
TRIALS = 20
# The sides of `ab` differ only in their allocator. This option changes nothing, and tells the command to watch itself.
SIDES = "plain=glibc,watched=glibc:perturb=0"
WATCH_ON_ONE_SIDE = 'case $GLIBC_TUNABLES in *perturb=0*) exec "$0" watch -- "$@";; *) exec "$@";; esac'


def json_of(vmcost: Path, verb: str, *arguments: str | Path) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "out.json")
        done = subprocess.run([vmcost, verb, "--json", file, *arguments], capture_output=True, text=True, check=False)
        if done.returncode != 0:
            sys.exit(f"vmcost {verb} exited with {done.returncode}:\n{done.stderr}")
        return json.loads(file.read_text(encoding="utf-8"))


def names_first(call: str, function: str) -> Callable[[Any], bool]:
    def is_right(seen: Any) -> bool:
        cause = seen["stalls"][0]["cause"] if seen["stalls"] else None
        return bool(cause and cause["call"] == call and function in cause["stack"][0])
    return is_right


def blames_nothing(seen: Any) -> bool:
    return seen["bystanders"] == 1 and not any(stall["cause"] for stall in seen["stalls"])


@contextlib.contextmanager
def busy_processes(count: int) -> Iterator[None]:
    spin = f"import os\nwhile os.getppid() == {os.getpid()}: pass"
    with contextlib.ExitStack() as stack:
        for _ in range(count):
            stack.callback(stack.enter_context(subprocess.Popen([sys.executable, "-c", spin])).kill)
        yield


def verdict_rows(vmcost: Path, planted: Path) -> Iterator[tuple[str, str]]:
    cpus = len(os.sched_getaffinity(0))
    for what, arguments, is_right, neighbours in [
            ("A `free` of 512 MiB is named first", ["free", "512"], names_first("free", "drop_cache"), 0),
            ("A `fork` of 2 GiB is named first", ["fork", "2048"], names_first("fork", "take_snapshot"), 0),
            ("An idle program gets no blame", ["idle"], blames_nothing, 0),
            ("The same, with a busy process for each CPU", ["idle"], blames_nothing, cpus)]:
        with busy_processes(neighbours):
            right = sum(is_right(json_of(vmcost, "watch", "--", planted, *arguments)) for _ in range(TRIALS))
        yield what, f"{right} times in {TRIALS}"


def cost_rows(vmcost: Path, planted: Path, budget: str) -> Iterator[tuple[str, str]]:
    compiler = ["g++", "-std=c++20", "-O2", f"-I{ROOT}/include", "-c", f"{ROOT}/examples/memory.cpp", "-o", os.devnull]
    loop = [str(planted), "small", "0", "30"]
    for what, command in [("a compiler run", compiler), ("30 million small `malloc` and `free` pairs", loop)]:
        rows = json_of(vmcost, "ab", "--allocator", SIDES, "--metric", "real_time", "--budget", budget,
                       "--threshold", "1%", "--", "sh", "-c", WATCH_ON_ONE_SIDE, vmcost, *command)["comparisons"]
        row = rows[0]
        low, high = row["ci"]
        yield (f"Wall time of {what} ({row['baseline_value'] / 1e6:.0f} ms)",
               f"{row['ratio']:.3f}× ({low:.3f} to {high:.3f}, {row['baseline_samples']} pairs)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--only", choices=["verdicts", "cost"])
    parser.add_argument("--budget", default="60s", help="for each measurement of the cost")
    arguments = parser.parse_args()
    vmcost, planted = arguments.build / "bin/vmcost", arguments.build / "test/bin/planted"
    print("| What | Measured |\n|---|---|")
    for part, rows in [("verdicts", verdict_rows(vmcost, planted)),
                       ("cost", cost_rows(vmcost, planted, arguments.budget))]:
        for row in rows if arguments.only in (None, part) else []:
            print("| " + " | ".join(row) + " |", flush=True)


if __name__ == "__main__":
    main()
