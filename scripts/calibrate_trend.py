#!/usr/bin/python3
"""Measures how often `trend --fail-on-regression` is right on whole default runs of one unchanged build.

Each trial puts the runs into a random order, and judges that history as it is and with the last run's times doubled.
Make the files with `vmcost run --allocator glibc`, eleven or more.
"""

import argparse
import json
import random
import subprocess
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from calibrate_gate import doubled

Row = dict[str, Any]


def trend(vmcost: Path, texts: list[str]) -> tuple[int, list[Row]]:
    """The exit code, and the latest run's rows of the times that lie above their floor."""
    with tempfile.TemporaryDirectory() as folder, tempfile.NamedTemporaryFile() as out:
        for index, text in enumerate(texts):
            # Without their dates, the runs are taken in the order of their names.
            Path(folder, f"{index}.json").write_text(text.replace('"date"', '"load_avg"', 1))
        done = subprocess.run([vmcost, "trend", folder, "--fail-on-regression", "--json", out.name],
                              capture_output=True, text=True, check=False)
        if done.returncode not in (0, 1, 3):
            raise SystemExit(done.stderr)
        rows = json.loads(Path(out.name).read_text())["latest"]
    times = [row for row in rows if row["metric"] == "real_time" or row["metric"].endswith("_ns")]
    return done.returncode, [row for row in times if row["guarded"] or row["too_noisy"]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--build", type=Path, default=Path(__file__).resolve().parent.parent / "build")
    parser.add_argument("--trials", type=int, default=20)
    arguments = parser.parse_args()
    vmcost = arguments.build / "bin/vmcost"
    dice = random.Random(1)
    codes: Counter[int] = Counter()
    times = guarded = missed = 0
    for _ in range(arguments.trials):
        files = dice.sample(arguments.files, len(arguments.files))
        texts = [file.read_text() for file in files]
        code, rows = trend(vmcost, texts)
        codes[code] += 1
        names = {(row["name"], row["metric"]) for row in rows if row["guarded"]}
        times += len(rows)
        guarded += len(names)
        # A row's verdict on one slow run does not depend on the others, so all can be doubled at once.
        missed += sum((row["name"], row["metric"]) in names and row["verdict"] != "worse" and not row["in_doubt"]
                      for row in trend(vmcost, [*texts[:-1], doubled(files[-1])])[1])
    print("Unchanged, " + ", ".join(f"{codes[code]} with {code}" for code in (0, 1, 3)) +
          f"; {guarded / times:.0%} of the times were guarded; {missed / guarded:.1%} of those passed when doubled.")


if __name__ == "__main__":
    main()
