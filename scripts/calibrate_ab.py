#!/usr/bin/python3
"""Measures how often `vmcost ab` raises a false alarm and how often it finds a real change, beside the usual methods.

Build its programs first: cmake --preset release && cmake --build --preset release --target calibration
Every trial is appended to a log, so a run that is stopped, or limited by --seconds, goes on where it left off.
"""

import argparse
import contextlib
import json
import math
import mmap
import multiprocessing
import os
import random
import re
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from scipy.stats import mannwhitneyu


@dataclass(frozen=True)
class Trial:
    scenario: str
    verdict: str
    ratio: float | None
    seconds: float


VERDICTS = ("worse", "better", "same", "inconclusive", "disturbed")
# Above 32 MiB, glibc always unmaps a block, and so stalls the bystander far longer than jemalloc does.
FREE = ["--set=size=40MiB", "--filter=stall/source:heap/strategy:direct/bystander:mmap/pages:small/.*/threads:1$"]

Finding = tuple[str, float | None]
# It is given the build folder.
Method = Callable[[Path], Finding]
# It is given a seed, and the process that it must not outlive.
Neighbour = Callable[[int, int], None]


def come_and_go(seed: int, parent: int) -> None:
    """Faults pages in bursts of 0.1 to 1 s, with pauses as long. Processes with the same seed keep in step."""
    schedule = random.Random(seed)
    while os.getppid() == parent:
        end = time.monotonic() + schedule.uniform(0.1, 1)
        while time.monotonic() < end:
            with mmap.mmap(-1, 16 << 20, mmap.MAP_PRIVATE | mmap.MAP_POPULATE):
                pass
        time.sleep(schedule.uniform(0.1, 1))


def spin(_seed: int, parent: int) -> None:
    while os.getppid() == parent:
        pass


BURSTS: list[Neighbour] = [come_and_go] * len(os.sched_getaffinity(0))


@contextlib.contextmanager
def beside(neighbours: Sequence[Neighbour]) -> Iterator[None]:
    arguments = (random.getrandbits(32), os.getpid())
    workers = [multiprocessing.get_context("fork").Process(target=work, args=arguments) for work in neighbours]
    for worker in workers:
        worker.start()
    try:
        yield
    finally:
        for worker in workers:
            worker.kill()
            worker.join()


def execute(command: list[str], build: Path, codes: Sequence[int] = (0,)) -> subprocess.CompletedProcess[str]:
    process = subprocess.run(command, capture_output=True, text=True, check=False, cwd=build / "test/bin")
    if process.returncode not in codes:
        raise SystemExit(f"{' '.join(command)} exited with {process.returncode}:\n{process.stderr}")
    return process


def gate(arguments: list[str], build: Path, any_metric: bool = False) -> Finding:
    """The verdict on the first metric. With `any_metric`, an alarm on another metric counts too.

    It is `disturbed` where a note names other work and the gate also exits with 3.
    """
    with tempfile.NamedTemporaryFile() as file:
        command = [str(build / "bin/vmcost"), arguments[0], f"--json={file.name}", "--fail-on-regression"]
        code = execute(command + arguments[1:], build, codes=(0, 1, 3)).returncode
        rows = json.loads(Path(file.name).read_text())["comparisons"]
    alarms = [row for row in rows if any_metric and row["verdict"] in ("worse", "better")]
    row = (alarms + rows)[0]
    if row["verdict"] not in VERDICTS:
        raise SystemExit(f"{' '.join(arguments)} gave no verdict: {row}")
    is_disturbed = row["verdict"] == "inconclusive" and code == 3 and "other work" in (row.get("note") or "")
    return "disturbed" if is_disturbed else row["verdict"], rows[0]["ratio"]


def ab(arguments: str, any_metric: bool = False) -> Method:
    return lambda build: gate(["ab", *arguments.split()], build, any_metric)


def run_and_compare(build: Path) -> Finding:
    with tempfile.TemporaryDirectory() as folder:
        execute([str(build / "bin/vmcost"), "run", "--allocator=jemalloc,glibc", *FREE, f"--out={folder}"], build)
        return gate(["compare", f"{folder}/jemalloc.json", f"{folder}/glibc.json", "--metric=stall_max_ns"], build)


def finding(ratio: float, is_significant: bool) -> Finding:
    return ("worse" if ratio > 1 else "better") if is_significant else "inconclusive", ratio


def compare_py(percent: int) -> Method:
    """Ten repetitions of each program, and compare.py's U test at the 99% confidence that `ab` has by default."""
    def method(build: Path) -> Finding:
        flags = ["--benchmark_repetitions=10", "--benchmark_min_time=0.1", "--benchmark_format=json"]
        runs = [json.loads(execute([f"./page-faults-{more}", *flags], build).stdout) for more in (0, percent)]
        before, after = ([row["real_time"] for row in run["benchmarks"] if row["run_type"] == "iteration"]
                         for run in runs)
        return finding(statistics.median(after) / statistics.median(before), mannwhitneyu(before, after).pvalue < 0.01)
    return method


def hyperfine(tunables: str, runs: int) -> Method:
    """It gives no verdict, only "R ± S times faster". That is read as a finding where R - S is above 1."""
    def method(build: Path) -> Finding:
        with tempfile.NamedTemporaryFile() as file:
            execute(["hyperfine", "--shell=none", "--warmup=1", f"--runs={runs}", f"--export-json={file.name}",
                     "env ./plain-job", f"env {tunables} ./plain-job"], build)
            before, after = results = json.loads(Path(file.name).read_text())["results"]
        ratio = after["mean"] / before["mean"]
        spread = math.hypot(*(result["stddev"] / result["mean"] for result in results))
        return finding(ratio, max(ratio, 1 / ratio) * (1 - spread) > 1)
    return method


@dataclass(frozen=True)
class Scenario:
    name: str
    method: Method
    trials: int = 40
    neighbours: Sequence[Neighbour] = ()


PROGRAM = "--binary=./page-faults-0 --binary=./page-faults-"
UNCHANGED = ab("--budget=2s --allocator=glibc,glibc -- ./plain-job", any_metric=True)
STALL = f"--budget=10s --metric=stall_max_ns {' '.join(FREE)} --allocator="
SCENARIOS = [
    Scenario("benchmark: unchanged", ab(f"--budget=3s {PROGRAM}0")),
    Scenario("benchmark: unchanged, by compare.py", compare_py(0)),
    Scenario("benchmark: unchanged, busy", ab(f"--budget=3s {PROGRAM}0"), neighbours=BURSTS),
    Scenario("benchmark: unchanged, busy, by compare.py", compare_py(0), neighbours=BURSTS),
    Scenario("benchmark: 10% slower", ab(f"--budget=5s {PROGRAM}10")),
    Scenario("benchmark: 5% slower", ab(f"--budget=15s {PROGRAM}5")),
    Scenario("benchmark: 5% slower, in 3 s", ab(f"--budget=3s {PROGRAM}5")),
    Scenario("benchmark: 5% slower, by compare.py", compare_py(5)),
    Scenario("command: unchanged", UNCHANGED),
    Scenario("command: unchanged, by hyperfine", hyperfine("", 75), 10),
    Scenario("command: unchanged, busy", UNCHANGED, neighbours=BURSTS),
    Scenario("command: unchanged, busy, by hyperfine", hyperfine("", 75), 10, BURSTS),
    Scenario("command: 5% slower", ab("--budget=5s --allocator=glibc,glibc:arena_max=1 -- ./plain-job"), 10),
    Scenario("command: 5% slower, by hyperfine", hyperfine("GLIBC_TUNABLES=glibc.malloc.arena_max=1", 190), 10),
    Scenario("stall: ab", ab(f"{STALL}jemalloc,glibc"), 5),
    Scenario("stall: ab, busy", ab(f"{STALL}jemalloc,glibc"), 8, [spin]),
    Scenario("stall: ab, unchanged, busy", ab(f"{STALL}jemalloc,jemalloc"), 4, [spin]),
    Scenario("stall: run and compare", run_and_compare, 5),
    Scenario("stall: run and compare, busy", run_and_compare, 8, [spin]),
    Scenario("cure: a deferred release",
             ab("--allocator=glibc,glibc:release=deferred --metric=stall_max_ns -- ./plain-job free"), 1),
]


def run_trial(scenario: Scenario, build: Path) -> Trial:
    with beside(scenario.neighbours):
        start = time.monotonic()
        verdict, ratio = scenario.method(build)
        return Trial(scenario.name, verdict, ratio, time.monotonic() - start)


def summary(trials: list[Trial]) -> str:
    headings = ["Scenario", "Trials", *VERDICTS, "Median ratio", "Range", "Mean time"]
    lines = [f"| {' | '.join(headings)} |", "|---" * len(headings) + "|"]
    for scenario in SCENARIOS:
        if own := [trial for trial in trials if trial.scenario == scenario.name]:
            verdicts = [trial.verdict for trial in own]
            ratios = sorted(trial.ratio for trial in own if trial.ratio is not None)
            cells = [scenario.name, str(len(own)), *(str(verdicts.count(verdict)) for verdict in VERDICTS)]
            cells.append(f"{statistics.median(ratios):.4g}" if ratios else "")
            cells.append(f"{ratios[0]:.4g} to {ratios[-1]:.4g}" if ratios else "")
            cells.append(f"{statistics.mean(trial.seconds for trial in own):.1f} s")
            lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--build", type=Path, default=Path(__file__).resolve().parent.parent / "build")
    parser.add_argument("--log", type=Path, help="default: calibration.jsonl in the build folder")
    parser.add_argument("--only", default="", metavar="REGEX", help="take only the scenarios whose names match")
    parser.add_argument("--seconds", type=float, default=math.inf, help="start no trial after this long")
    arguments = parser.parse_args()
    if not (arguments.build / "test/bin/plain-job").exists():
        parser.error("build the programs first: cmake --preset release && "
                     "cmake --build --preset release --target calibration")
    chosen = [scenario for scenario in SCENARIOS if re.search(arguments.only, scenario.name)]
    if any("hyperfine" in scenario.name for scenario in chosen) and not shutil.which("hyperfine"):
        parser.error("install hyperfine, or leave its scenarios out with --only")

    log: Path = arguments.log or arguments.build / "calibration.jsonl"
    trials = [Trial(**json.loads(line)) for line in log.read_text().splitlines()] if log.exists() else []

    def progress(scenario: Scenario) -> float:
        return sum(trial.scenario == scenario.name for trial in trials) / scenario.trials

    deadline = time.monotonic() + arguments.seconds
    # The scenarios take turns, so that all meet the same moods of the machine.
    while chosen and progress(behind := min(chosen, key=progress)) < 1 and time.monotonic() < deadline:
        trials.append(run_trial(behind, arguments.build.resolve()))
        with log.open("a") as file:
            print(json.dumps(asdict(trials[-1])), file=file)
    print(summary(trials))


if __name__ == "__main__":
    main()
