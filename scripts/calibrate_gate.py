#!/usr/bin/python3
"""Measures how often `--fail-on-regression` is right on whole default runs of one unchanged build.

stored FILE...  gives each run to `compare`, against ten of the others and against each one alone, first as it is and
                then with its times doubled. Make the files with `vmcost run --allocator glibc`, eleven or more.
paired          runs `ab` with the build on both sides, which takes up to three minutes a trial.
replay          records paired rounds, and replays them through `ab` with one guarded time made longer. It needs
                cmake --build --preset release --target replay-ab
"""

import argparse
import json
import random
import shutil
import subprocess
import tempfile
import time
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Row = dict[str, Any]


def gate(command: list[str | Path]) -> tuple[int, list[Row]]:
    """The exit code, and the rows of the times that lie above their floor."""
    with tempfile.NamedTemporaryFile() as file:
        done = subprocess.run([*command, "--fail-on-regression", "--json", file.name], capture_output=True, text=True,
                              check=False)
        if done.returncode not in (0, 1, 3):
            raise SystemExit(done.stderr)
        rows = json.loads(Path(file.name).read_text())["comparisons"]
    return done.returncode, [row for row in rows if row["unit"] == "ns" and (row["guarded"] or row["too_noisy"])]


@dataclass
class Tally:
    codes: Counter[int] = field(default_factory=Counter)
    times: int = 0
    guarded: int = 0
    missed: int = 0

    def add(self, code: int, times: list[Row]) -> None:
        self.codes[code] += 1
        self.times += len(times)
        self.guarded += sum(row["guarded"] for row in times)

    def text(self) -> str:
        codes = ", ".join(f"{self.codes[code]} with {code}" for code in (0, 1, 3))
        return f"unchanged, {codes}; {self.guarded / self.times:.0%} of the times were guarded"


def doubled(file: Path) -> str:
    results = json.loads(file.read_text())
    for row in results["benchmarks"]:
        row.update({key: 2 * value for key, value in row.items() if key == "real_time" or key.endswith("_ns")})
    return json.dumps(results)


def stored(vmcost: Path, files: list[Path], singles: int) -> None:
    dice = random.Random(1)
    tallies = {10: Tally(), 1: Tally()}
    for candidate in files:
        others = [file for file in files if file != candidate]
        for earlier in [dice.sample(others, 10), *([file] for file in dice.sample(others, singles))]:
            with tempfile.TemporaryDirectory() as old, tempfile.NamedTemporaryFile("w", suffix=".json") as slower:
                for index, file in enumerate(earlier):
                    shutil.copy(file, Path(old, f"{index}.json"))
                print(doubled(candidate), file=slower, flush=True)
                tally = tallies[len(earlier)]
                tally.add(*gate([vmcost, "compare", old, candidate]))
                # Whether a row passes does not depend on the others, so all can be doubled at once.
                tally.missed += sum(row["guarded"] and row["verdict"] != "worse" and not row["in_doubt"]
                                    for row in gate([vmcost, "compare", old, slower.name])[1])
    for runs, tally in tallies.items():
        print(f"Against {runs}: {tally.text()}; {tally.missed / tally.guarded:.1%} of those passed when doubled.")


def paired(vmcost: Path, trials: int) -> None:
    tally = Tally()
    start = time.monotonic()
    for _ in range(trials):
        tally.add(*gate([vmcost, "ab", "--binary", vmcost.parent, "--binary", vmcost.parent, "--profile", "quick"]))
    print(f"ab: {tally.text()}; a trial took {(time.monotonic() - start) / trials:.0f} s.")


def replay(build: Path, rounds: int, trials: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        start = time.monotonic()
        subprocess.run([build / "bin/vmcost", "run", "--allocator", "a=glibc,b=glibc", "--min-time", "10ms",
                        "--rounds", str(rounds), "--out", folder], check=True, capture_output=True)
        lanes = [Path(folder, "a.json"), Path(folder, "b.json")]
        processes = 2 * sum(row["run_type"] == "iteration" for row in json.loads(lanes[0].read_text())["benchmarks"])
        seconds = (time.monotonic() - start) / processes
        subprocess.run([build / "test/bin/replay-ab", *lanes, str(seconds), str(trials)], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("step", choices=["stored", "paired", "replay"])
    parser.add_argument("files", type=Path, nargs="*")
    parser.add_argument("--build", type=Path, default=Path(__file__).resolve().parent.parent / "build")
    parser.add_argument("--trials", type=int, default=10, help="for `stored`, the single runs that each run meets")
    parser.add_argument("--rounds", type=int, default=20, help="how many rounds to record")
    arguments = parser.parse_args()
    if arguments.step == "paired":
        paired(arguments.build / "bin/vmcost", arguments.trials)
    elif arguments.step == "replay":
        replay(arguments.build, arguments.rounds, arguments.trials)
    elif len(arguments.files) > 10:
        stored(arguments.build / "bin/vmcost", arguments.files, min(arguments.trials, len(arguments.files) - 1))
    else:
        parser.error("give eleven or more result files")


if __name__ == "__main__":
    main()
