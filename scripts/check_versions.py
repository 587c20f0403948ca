"""Builds the benchmarks with another compiler and Google Benchmark, and checks them against the build in build/.

PREFIX holds the other Google Benchmark, as a conda-forge environment does. If it also holds a mimalloc, that is
compared with the system's in one `vmcost ab`. Run `./dev build` first.
"""

import argparse
import json
import math
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
USUAL = ROOT / "build"
OTHER = USUAL / "versions"
FAMILIES = ("heap", "release", "pretouch", "fence", "handshake")


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def require(holds: bool, claim: str) -> None:
    if not holds:
        sys.exit(f"FAILED: {claim}")
    print(f"ok: {claim}", flush=True)


def build(prefix: Path, compiler: str, jobs: str) -> None:
    config = next(prefix.glob("lib*/**/benchmarkConfig.cmake"), None)
    if config is None:
        sys.exit(f"there is no Google Benchmark in {prefix}")
    # A prebuilt Google Benchmark may need the newer C++ runtime that lies beside it.
    link_flags = f'-L"{config.parents[2]}" -Wl,-rpath,"{config.parents[2]}"'
    output_of("cmake", "--fresh", "-S", ROOT, "-B", OTHER, "-G", "Ninja", f"-DCMAKE_CXX_COMPILER={compiler}",
              f"-Dbenchmark_DIR={config.parent}", f"-DCMAKE_EXE_LINKER_FLAGS={link_flags}", "-DVMCOST_WERROR=ON",
              "-DVMCOST_BUILD_TOOL=OFF", "-DVMCOST_BUILD_TESTS=OFF")
    subprocess.run(["cmake", "--build", str(OTHER), "--parallel", jobs], check=True)


def measure(tree: Path, family: str, *flags: str) -> Any:
    return json.loads(output_of(tree / "bin" / f"vmcost-{family}", "--benchmark_format=json", *flags))


def check_names_and_rows(family: str) -> None:
    usual, other = (output_of(tree / "bin" / f"vmcost-{family}", "--profile=full", "--benchmark_list_tests").split()
                    for tree in (USUAL, OTHER))
    require(bool(usual) and usual == other, f"{family}: both list the same {len(usual)} cases")

    flags = ("--set", "size=2MiB", "--benchmark_min_time=0.001", "--benchmark_repetitions=2")
    shapes = [[(row["name"], row["run_type"], row["time_unit"], row["iterations"], row["threads"])
               for row in measure(tree, family, *flags)["benchmarks"]] for tree in (USUAL, OTHER)]
    require(bool(shapes[0]) and shapes[0] == shapes[1],
            f"{family}: both write the same {len(shapes[0])} rows, with the same unit, iterations and threads")


def check_meaning_of_time(tree: Path) -> str:
    """With one sample, real_time is exactly the difference of two counters, which Google Benchmark never scales."""
    result = measure(tree, "pretouch", "--benchmark_min_time=1x", "--set", "threads=1,2",
                     "--benchmark_filter=source:mmap/method:store/pages:small")
    rows = result["benchmarks"]
    built_with = f"{result['context']['compiler']} and Google Benchmark {result['context']['benchmark_version']}"
    require(len(rows) == 2 and all(math.isclose(row["real_time"], row["total_ns"] - row["first_write_ns"], rel_tol=1e-6)
                                   for row in rows),
            f"{built_with}: real_time is the timed step's wall time, on one thread and on two")
    return str(result["context"]["benchmark_version"])


def check_mimalloc(library: Path) -> None:
    versions = [measure(USUAL, "release", "--describe", f"--allocator={spec}")["context"]["allocator_version"]
                for spec in ("mimalloc", library)]
    with tempfile.TemporaryDirectory() as folder:
        verdicts = Path(folder) / "ab.json"
        print(output_of(USUAL / "bin/vmcost", "ab", "--allocator", f"system=mimalloc,other={library}", "--filter",
                        "release/stall/source:heap/strategy:direct/bystander:mmap/pages:small/size:64MiB/threads:1/",
                        "--budget", "10s", "--json", verdicts))
        rows = json.loads(verdicts.read_text(encoding="utf-8"))["comparisons"]
    require(versions[0] != versions[1] and any(row["metric"] == "real_time" and row["ratio"] for row in rows),
            f"one ab compares mimalloc {versions[0]} with {versions[1]}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", metavar="PREFIX", type=Path)
    parser.add_argument("--compiler", default="clang++-19", help="default: %(default)s")
    parser.add_argument("--jobs", default=str(len(os.sched_getaffinity(0))), help="default: %(default)s")
    arguments = parser.parse_args()
    prefix = arguments.prefix.resolve()

    build(prefix, arguments.compiler, arguments.jobs)
    require(check_meaning_of_time(USUAL) != check_meaning_of_time(OTHER), "the two Google Benchmarks differ")
    for family in FAMILIES:
        check_names_and_rows(family)
    if (prefix / "lib/libmimalloc.so").exists():
        check_mimalloc(prefix / "lib/libmimalloc.so")


if __name__ == "__main__":
    try:
        main()
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"FAILED: {error}")
