#!/usr/bin/python3
"""Measures the library and the preload beside their baselines, and prints a table.

Each side is a row of the suite, run in a fresh process. The sides take turns, and a figure is the median over rounds.
The ratio is taken within each round, so that drift falls on both sides.
"""

import argparse
import itertools
import json
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from gains import HEADER, gain_row, in_turns

Row = dict[str, float]


@dataclass(frozen=True)
class Target:
    what: str
    case: str
    against: str
    baseline: str
    # The least acceptable value of baseline / case.
    gain: float
    metric: str = "real_time"
    # For `case`. The baseline always runs under plain glibc.
    allocator: str = "glibc"


def stall(source: str, strategy: str, bystander: str, size: str = "1GiB", threads: int = 1) -> str:
    return (f"release/stall/source:{source}/strategy:{strategy}/bystander:{bystander}/pages:small"
            f"/size:{size}/threads:{threads}")


def touch(method: str, pages: str, threads: int, size: str = "1GiB") -> str:
    return f"pretouch/touch/source:mmap/method:{method}/pages:{pages}/size:{size}/threads:{threads}"


def fence(method: str) -> str:
    return f"fence/cost/method:{method}/peers:1/peer_state:running/threads:1"


def card(barrier: str) -> str:
    return f"fence/card_mark/barrier:{barrier}/batch:1024/lines:separate/threads:1"


def freeze(state: str, strategy: str) -> str:
    return f"handshake/freeze/release_state:{state}/source:heap/strategy:{strategy}/size:1GiB/threads:1"


LIBRARY = [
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


def purge_targets(size: str, threads: int) -> list[Target]:
    def case(strategy: str) -> str:
        return stall("heap", strategy, "mmap", size, threads)

    load = size if threads == 1 else f"{threads} threads of {size}"
    return [
        Target(f"`purge_first`, {load}: the stall", case("purge_first"), "`direct`", case("direct"), 15,
               "stall_max_ns"),
        Target(f"`deferred`, {load}: the stall", case("deferred"), "`direct`", case("direct"), 15, "stall_max_ns"),
        Target(f"`purge_first`, {load}: its time", case("purge_first"), "`direct`", case("direct"), 1 / 2.3),
    ]


def pretouch_targets(size: str, threads: int, pages: str) -> list[Target]:
    def case(method: str) -> str:
        return touch(method, pages, threads, size) + "/bystander:mmap"

    load = size + (f", {threads} threads" if threads > 1 else "") + (", huge pages" if pages == "huge" else "")
    return [
        Target(f"`auto` pretouch, {load}: the stall", case("auto"),
               "`populate_write`", case("populate_write"), 5, "stall_max_ns"),
        Target(f"`auto` pretouch, {load}: its time", case("auto"), "a store loop", case("store"), 1.1),
    ]


def preload_targets(size: str) -> list[Target]:
    return [Target(f"`{call}` of {size} under the preload: the stall", stall(source, "direct", "mmap", size),
                   "no preload", stall(source, "direct", "mmap", size), 15, "stall_max_ns", "glibc:release=deferred")
            for source, call in [("heap", "free"), ("mmap", "munmap")]]


def targets_of(table: str, size: str, threads: int, pages: str) -> list[Target]:
    return {
        "library": LIBRARY,
        "remedies": purge_targets(size, threads) + pretouch_targets(size, threads, pages),
        "preload": preload_targets(size),
    }[table]


def measure(programs: Path, case: str, allocator: str) -> Row:
    program = programs / f"vmcost-{case.split('/')[0]}"
    done = subprocess.run(
        [str(program), f"--case={case}", f"--allocator={allocator}", "--benchmark_format=json",
         "--benchmark_min_time=0.2"],
        capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{program} could not measure {case}:\n{done.stderr}")
    row: Row = json.loads(done.stdout)["benchmarks"][0]
    # A release that keeps its memory, or a pretouch that backs none, would win by doing nothing.
    for proof in ("returned_ratio", "backed_ratio"):
        if row.get(proof, 1) < 0.99:
            sys.exit(f"{case} did not do its work: its {proof} is {row[proof]:.2f}")
    return row


def print_rows(targets: list[Target], programs: Path, rounds: int) -> None:
    # Targets that follow one another with the same baseline share their runs.
    for baseline, sharing in itertools.groupby(targets, lambda target: target.baseline):
        group = list(sharing)
        sides = [(target.case, target.allocator) for target in group] + [(baseline, "glibc")]
        rows = in_turns(sides, lambda side: measure(programs, *side), rounds)
        for target in group:
            ours, theirs = rows[target.case, target.allocator], rows[baseline, "glibc"]
            idle = [row["idle_stall_max_ns"] for row in ours] if target.metric == "stall_max_ns" else None
            print(gain_row(target.what, [row[target.metric] for row in ours], target.against,
                           [row[target.metric] for row in theirs], target.gain, idle,
                           sum(row.get("disturbed", 0) > 0 for row in ours + theirs)), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", type=Path, default=Path(__file__).resolve().parent.parent / "build/bin")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--filter", default="", help="only the targets whose case matches this expression")
    parser.add_argument("--table", choices=["library", "remedies", "preload"], default="library")
    parser.add_argument("--sizes", default="256MiB", help="for the tables of the remedies and the preload")
    parser.add_argument("--threads", type=int, default=1, help="for the table of the remedies")
    parser.add_argument("--pages", choices=["small", "huge"], default="small", help="for the remedies' pretouch")
    arguments = parser.parse_args()
    targets = dict.fromkeys(target for size in arguments.sizes.split(",")
                            for target in targets_of(arguments.table, size, arguments.threads, arguments.pages))
    print(HEADER)
    print_rows([target for target in targets if re.search(arguments.filter, target.case)], arguments.programs,
               arguments.rounds)


if __name__ == "__main__":
    main()
