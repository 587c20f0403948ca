#!/usr/bin/python3
"""Measures the library beside its baselines, and prints the table of docs/performance.md.

Each side is a row of the suite, run under glibc in a fresh process. The sides alternate, and a figure is the median
over rounds. The ratio is taken within each round, so that drift falls on both sides.
"""

import argparse
import json
import re
import statistics
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Target:
    what: str
    case: str
    against: str
    baseline: str
    # The least acceptable value of baseline / case.
    gain: float
    metric: str = "real_time"


def stall(source: str, strategy: str, bystander: str, size: str = "1GiB", threads: int = 1) -> str:
    return (f"release/stall/source:{source}/strategy:{strategy}/bystander:{bystander}/pages:small"
            f"/size:{size}/threads:{threads}")


def touch(method: str, pages: str, threads: int) -> str:
    return f"pretouch/touch/source:mmap/method:{method}/pages:{pages}/size:1GiB/threads:{threads}"


def fence(method: str) -> str:
    return f"fence/cost/method:{method}/peers:1/peer_state:running/threads:1"


def card(barrier: str) -> str:
    return f"fence/card_mark/barrier:{barrier}/batch:1024/lines:separate/threads:1"


def freeze(state: str, strategy: str) -> str:
    return f"handshake/freeze/release_state:{state}/source:heap/strategy:{strategy}/size:1GiB/threads:1"


TARGETS = [
    Target("`purge_first`, 1 GiB: an `mmap` bystander's stall", stall("heap", "purge_first", "mmap"),
           "glibc `free`", stall("heap", "direct", "mmap"), 50, "stall_max_ns"),
    Target("`purge_first`, 1 GiB, no bystander: release time", stall("mmap", "purge_first", "none"),
           "`munmap`", stall("mmap", "direct", "none"), 1 / 1.1),
    Target("`purge_first`, 2 threads of 512 MiB", stall("mmap", "purge_first", "none", "512MiB", 2),
           "2 threads of `munmap`", stall("mmap", "direct", "none", "512MiB", 2), 1.4),
    Target("`deferred`, 1 GiB: the caller's time", stall("heap", "deferred", "mmap"),
           "glibc `free`", stall("heap", "direct", "mmap"), 500),
    Target("`auto` pretouch, 1 GiB, 2 threads", touch("auto", "small", 2),
           "a store loop, 1 thread", touch("store", "small", 1), 2),
    Target("`auto` pretouch, 1 GiB, 2 threads", touch("auto", "small", 2),
           "a store loop, 2 threads", touch("store", "small", 2), 1),
    Target("`auto` pretouch, 1 GiB, 2 threads, huge pages", touch("auto", "huge", 2),
           "a store loop, 1 thread, small pages", touch("store", "small", 1), 4.5),
    Target("Heavy fence, one running peer", fence("heavy"),
           "the bare `membarrier` call", fence("bare_membarrier"), 1 / 1.05),
    Target("State change, there and back", "handshake/fast_path/step:state_change/fences:asymmetric",
           "liburcu read lock and unlock", "handshake/fast_path/step:urcu_read/fences:asymmetric", 1),
    Target("Handshake with one running thread", "handshake/latency/request:one/state:managed/threads:1",
           "liburcu `synchronize_rcu`", "handshake/latency/request:urcu_synchronize/state:managed/threads:1", 1.5),
    Target("`conditional_global` store, batch of 1,024", card("conditional_global"),
           "`conditional_storeload`", card("conditional_storeload"), 5),
    Target("Ticker's stall, 1 GiB freed as `native`", freeze("native", "direct"),
           "freed as `managed`", freeze("managed", "direct"), 10, "stall_max_ns"),
    Target("Ticker's stall, 1 GiB `deferred`", freeze("managed", "deferred"),
           "freed as `managed`", freeze("managed", "direct"), 10, "stall_max_ns"),
]


def measure(programs: Path, case: str, metric: str) -> float:
    program = programs / f"vmcost-{case.split('/')[0]}"
    done = subprocess.run(
        [str(program), f"--case={case}", "--allocator=glibc", "--benchmark_format=json", "--benchmark_min_time=0.2"],
        capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{program} could not measure {case}:\n{done.stderr}")
    row = json.loads(done.stdout)["benchmarks"][0]
    # A release that keeps its memory would win by doing nothing.
    if row.get("returned_ratio", 1) < 0.99:
        sys.exit(f"{case} returned only {row['returned_ratio']:.0%} of its memory")
    return float(row[metric])


def digits(value: float) -> str:
    return f"{float(f'{value:.3g}'):,g}"


def duration(nanoseconds: float) -> str:
    scale, unit = next(pair for pair in [(1e9, "s"), (1e6, "ms"), (1e3, "µs"), (1, "ns")]
                       if nanoseconds >= pair[0] or pair[0] == 1)
    return f"{digits(nanoseconds / scale)} {unit}"


def table_row(target: Target, programs: Path, rounds: int) -> str:
    times: dict[str, list[float]] = {target.case: [], target.baseline: []}
    for index in range(rounds):
        for case in sorted(times, reverse=index % 2 == 1):
            times[case].append(measure(programs, case, target.metric))
    gains = [baseline / ours for baseline, ours in zip(times[target.baseline], times[target.case])]
    gain = statistics.median(gains)
    cells = [target.what, duration(statistics.median(times[target.case])),
             target.against, duration(statistics.median(times[target.baseline])),
             f"**{digits(gain)}×** ({digits(min(gains))} to {digits(max(gains))})",
             f"{digits(target.gain)}×, {'met' if gain >= target.gain else 'missed'}"]
    return "| " + " | ".join(cells) + " |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", type=Path, default=Path(__file__).resolve().parent.parent / "build/bin")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--filter", default="", help="only the targets whose case matches this expression")
    arguments = parser.parse_args()
    print("| What | Cost | Against | Its cost | Gain (range over rounds) | Target |\n|---|---|---|---|---|---|")
    for target in TARGETS:
        if re.search(arguments.filter, target.case):
            print(table_row(target, arguments.programs, arguments.rounds), flush=True)


if __name__ == "__main__":
    main()
