#!/usr/bin/python3
"""Measures how often `vmcost ab` raises a false alarm and how often it finds a real slowdown, beside the usual method.

Build its programs first: cmake --build --preset release --target calibration
Every trial is appended to a log, so a run that is stopped, or limited by --minutes, goes on where it left off.
"""

import argparse
import contextlib
import json
import mmap
import multiprocessing
import os
import random
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

from scipy.stats import mannwhitneyu


@dataclass(frozen=True)
class Scenario:
    name: str
    # Of the candidate, in percent.
    slowdown: int
    # In seconds. None stands for the usual method.
    budget: int | None
    neighbour: bool = False


SCENARIOS = [
    Scenario("ab, unchanged", 0, 3),
    Scenario("usual method, unchanged", 0, None),
    Scenario("ab, unchanged, busy neighbour", 0, 3, neighbour=True),
    Scenario("usual method, unchanged, busy neighbour", 0, None, neighbour=True),
    Scenario("ab, 10% slower", 10, 5),
    Scenario("ab, 5% slower", 5, 15),
]


@dataclass(frozen=True)
class Trial:
    scenario: str
    verdict: str
    ratio: float
    seconds: float


def come_and_go(seed: int, parent: int) -> None:
    """Faults pages in bursts of 0.1 to 1 s, with pauses as long. Processes with the same seed keep in step."""
    schedule = random.Random(seed)
    while os.getppid() == parent:
        end = time.monotonic() + schedule.uniform(0.1, 1)
        while time.monotonic() < end:
            with mmap.mmap(-1, 16 << 20, mmap.MAP_PRIVATE | mmap.MAP_POPULATE):
                pass
        time.sleep(schedule.uniform(0.1, 1))


@contextlib.contextmanager
def busy_neighbour(cpus: int) -> Iterator[None]:
    arguments = (random.getrandbits(32), os.getpid())
    workers = [multiprocessing.get_context("fork").Process(target=come_and_go, args=arguments) for _ in range(cpus)]
    for worker in workers:
        worker.start()
    try:
        yield
    finally:
        for worker in workers:
            worker.kill()
            worker.join()


def output_of(command: list[str]) -> str:
    process = subprocess.run(command, capture_output=True, text=True, check=False)
    if process.returncode != 0:
        raise SystemExit(f"{' '.join(command)} exited with {process.returncode}:\n{process.stderr}")
    return process.stdout


def try_ab(vmcost: Path, old: Path, new: Path, budget: int) -> tuple[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        result = Path(folder, "ab.json")
        output_of([str(vmcost), "ab", f"--binary={old}", f"--binary={new}", f"--budget={budget}s", f"--json={result}"])
        (row,) = json.loads(result.read_text())["comparisons"]
    return row["verdict"], row["ratio"]


def try_usual_method(old: Path, new: Path) -> tuple[str, float]:
    """Ten repetitions of one program, then of the other, and compare.py's U test at its default of 5%."""
    flags = ["--benchmark_repetitions=10", "--benchmark_min_time=0.05", "--benchmark_format=json"]
    runs = [json.loads(output_of([str(program), *flags]))["benchmarks"] for program in (old, new)]
    before, after = ([row["real_time"] for row in rows if row["run_type"] == "iteration"] for rows in runs)
    ratio = statistics.median(after) / statistics.median(before)
    if mannwhitneyu(before, after, alternative="two-sided").pvalue >= 0.05:
        return "inconclusive", ratio
    return "worse" if ratio > 1 else "better", ratio


def run_trial(scenario: Scenario, build: Path) -> Trial:
    old, new = (build / f"test/bin/page-faults-{percent}" for percent in (0, scenario.slowdown))
    with busy_neighbour(len(os.sched_getaffinity(0)) if scenario.neighbour else 0):
        start = time.monotonic()
        if scenario.budget is None:
            verdict, ratio = try_usual_method(old, new)
        else:
            verdict, ratio = try_ab(build / "bin/vmcost", old, new, scenario.budget)
        return Trial(scenario.name, verdict, ratio, time.monotonic() - start)


def summary(trials: list[Trial]) -> str:
    lines = ["| Scenario | Budget | Trials | worse | better | same | inconclusive | Median ratio | Mean time |",
             "|---" * 9 + "|"]
    for scenario in SCENARIOS:
        own = [trial for trial in trials if trial.scenario == scenario.name]
        if own:
            verdicts = [trial.verdict for trial in own]
            cells = [scenario.name, f"{scenario.budget} s" if scenario.budget else "", str(len(own))]
            cells += [str(verdicts.count(verdict)) for verdict in ("worse", "better", "same", "inconclusive")]
            cells.append(f"{statistics.median(trial.ratio for trial in own):.3f}")
            cells.append(f"{statistics.mean(trial.seconds for trial in own):.1f} s")
            lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--build", type=Path, default=Path(__file__).resolve().parent.parent / "build")
    parser.add_argument("--log", type=Path, help="default: calibration.jsonl in the build folder")
    parser.add_argument("--trials", type=int, default=40, help="for each scenario (default: %(default)s)")
    parser.add_argument("--minutes", type=float, default=float("inf"), help="start no trial after this long")
    arguments = parser.parse_args()
    if not (arguments.build / "test/bin/page-faults-0").exists():
        parser.error("build the programs first: cmake --build --preset release --target calibration")

    log: Path = arguments.log or arguments.build / "calibration.jsonl"
    trials = [Trial(**json.loads(line)) for line in log.read_text().splitlines()] if log.exists() else []
    deadline = time.monotonic() + 60 * arguments.minutes
    # The scenarios take turns, so that all meet the same moods of the machine.
    while len(trials) < arguments.trials * len(SCENARIOS) and time.monotonic() < deadline:
        trials.append(run_trial(SCENARIOS[len(trials) % len(SCENARIOS)], arguments.build))
        with log.open("a") as file:
            print(json.dumps(asdict(trials[-1])), file=file)
    print(summary(trials))


if __name__ == "__main__":
    main()
