#!/usr/bin/python3
"""Measures the time and memory of `vmcost compare` on large generated files, beside Google Benchmark's compare.py."""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def write_results(path: Path, rows: int, repetitions: int, seed: int) -> None:
    """Writes row by row: a child's peak memory starts from this process's."""
    noise = random.Random(seed)
    with path.open("w") as file:
        file.write('{"context": {}, "benchmarks": [\n')
        for index in range(rows):
            case, repetition = divmod(index, repetitions)
            nanoseconds = (100 + case) * noise.lognormvariate(0, 0.03)
            row = {"name": f"BM_case/{case}", "family_index": 0, "per_family_instance_index": case,
                   "run_name": f"BM_case/{case}", "run_type": "iteration", "repetitions": repetitions,
                   "repetition_index": repetition, "threads": 1, "iterations": 1000, "real_time": nanoseconds,
                   "cpu_time": nanoseconds, "time_unit": "ns"}
            file.write((",\n" if index else "") + json.dumps(row, indent=2))
        file.write("\n]}\n")


def measure(command: list[str]) -> str:
    start = time.monotonic()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise SystemExit(f"{' '.join(command)} failed")
    return f"{time.monotonic() - start:.2f} s, {usage.ru_maxrss / 1024:.0f} MiB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--vmcost", default=str(Path(__file__).resolve().parent.parent / "build/bin/vmcost"))
    parser.add_argument("--compare-py", default="/usr/share/benchmark/compare.py")
    arguments = parser.parse_args()

    print("| Rows a file | Repetitions | `vmcost compare` | `compare.py` |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        files = [str(Path(folder, name)) for name in ("old.json", "new.json")]
        for repetitions in (10, 1):
            for rows in (10_000, 100_000):
                for seed, file in enumerate(files):
                    write_results(Path(file), rows, repetitions, seed)
                ours = measure([arguments.vmcost, "compare", *files])
                # Its time grows with the square of the size.
                theirs = measure([sys.executable, arguments.compare_py, "benchmarks", *files]) if rows == 10_000 else ""
                print(f"| {rows:,} | {repetitions} | {ours} | {theirs} |", flush=True)


if __name__ == "__main__":
    main()
