"""Checks the layout of the source. usage: check_includes.py [ROOT]

Includes point one way, no folder is too full to read as a table of contents, and outside topics/ the command names no
question and no counter.
"""

import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

# Each layer, with the layers directly below it. A file may include its own layer and any below, however far.
BELOW: dict[str, list[str]] = {
    "base": [],
    "os": ["base"],
    "memory": ["os"],
    "sync": ["os"],
    "preload": [],
    "preload/release": ["preload", "memory"],
    "supervisor": [],
    "support": ["memory", "sync", "supervisor", "preload/release"],
    "schema": ["support"],
    "text": ["support"],
    "harness/api": ["schema"],
    "harness/instruments": ["harness/api"],
    "harness/program": ["harness/instruments", "text"],
    "main": ["harness/program"],
    "preload/probe": ["preload/release"],
    "preload/adapter": [],
    "preload/watch": ["preload/release"],
    "tool/stats": ["support"],
    "tool/results": ["tool/stats", "text", "schema"],
    "tool/watch": ["tool/results", "preload/watch"],
    "tool/subjects": ["tool/watch", "preload/probe"],
    "tool/comparison": ["tool/results"],
    "tool/runner": ["tool/subjects", "tool/comparison"],
    "tool/ab": ["tool/runner"],
    "tool/tracking": ["tool/comparison"],
    "tool/findings": ["tool/tracking"],
    "tool/topics": ["tool/findings"],
    "tool/views": ["tool/topics", "tool/runner"],
    "tool/report": ["tool/views"],
    "tool/commands": ["tool/report", "tool/ab"],
}
# A module is a header, its source, or both. The aim is about 25 to a folder.
MOST_MODULES = 28
LIBRARY = {"base", "os", "memory", "sync"}
DEPENDENCIES = ("benchmark/", "fmt/", "nlohmann/", "rapidjson/", "CLI/", "boost/", "gtest/", "urcu",
                "jemalloc/", "mimalloc")
INCLUDE = re.compile(r'\s*#\s*include\s*[<"]([^>"]+)[>"]')
STRING = re.compile(r'"((?:[^"\\]|\\.)*)"')


def layer_of(file: Path) -> str:
    """The layer of a path below the root. Each benchmark family is one, above the harness."""
    folders = file.parts[2:-1] if file.parts[0] == "include" else file.parts[1:-1]
    if file.name == "main.cpp":
        return "tool/commands" if folders == ("tool",) else "main"
    if "/".join(folders[:2]) in BELOW or folders[:1] == ("tool",):
        return "/".join(folders[:2])
    return folders[0] if folders else "base"


def reachable(layer: str) -> set[str]:
    return {layer}.union(*(reachable(lower) for lower in BELOW.get(layer, ["harness/instruments"])))


def resolve(root: Path, file: Path, name: str) -> Path | None:
    for folder in (file.parent, Path("include"), Path("src"), Path("bench"), Path()):
        if (root / folder / name).is_file():
            return (root / folder / name).resolve().relative_to(root)
    return None


def objection(root: Path, file: Path, name: str) -> str | None:
    layer = layer_of(file)
    target = resolve(root, file, name)
    if target is None:
        if layer in LIBRARY and name.startswith(DEPENDENCIES):
            return "the library may need only the C and C++ runtimes"
        if name.startswith("benchmark/") and file.parts[0] != "bench":
            return "only the benchmark programs may use Google Benchmark"
        return None
    if file.parts[0] == "include" and target.parts[0] != "include":
        return "a public header may include only public headers"
    if target.parts[0] == "test" or layer_of(target) not in reachable(layer):
        return f"{layer} may not depend on {target.parent}"
    return None


def vocabulary(root: Path) -> re.Pattern[str]:
    """Matches the questions and the counters. A counter such as `faults` is also a plain word, and must stand alone."""
    questions = [f"{path.parent.name}/{path.stem}" for path in root.glob("bench/*/*.cpp")]
    table = "".join(path.read_text(encoding="utf-8") for path in root.glob("src/schema/counters.cpp"))
    counters = re.findall(r'^ {4}\{"([a-z]\w*)",', table, re.MULTILINE)
    # In a result file, a trace has a field of this name too.
    counters = [name for name in counters if name != "drain_ns"]
    names = [rf"\b{name}\b" if re.search("[/_]", name) else f"^{name}$" for name in questions + counters]
    return re.compile("|".join(names) or "(?!)")


def violations(root: Path) -> Iterator[str]:
    files = [path.relative_to(root) for top in ("include", "src", "bench") for path in (root / top).rglob("*.[ch]pp")]
    for folder, count in Counter(module.parent for module in {file.with_suffix("") for file in files}).items():
        if count > MOST_MODULES:
            yield f"{folder}: has {count} modules; split it, so that no folder has more than {MOST_MODULES}"
    names = vocabulary(root)
    for file in sorted(files):
        layer = layer_of(file)
        if file.parts[0] == "src" and layer not in BELOW:
            yield f"{file}:1: {layer} has no place among the layers in {Path(__file__).name}"
            continue
        for number, line in enumerate((root / file).read_text(encoding="utf-8").splitlines(), 1):
            if match := INCLUDE.match(line):
                if reason := objection(root, file, match[1]):
                    yield f"{file}:{number}: includes {match[1]}: {reason}"
            elif layer.startswith("tool/") and layer != "tool/topics":
                for name in filter(None, map(names.search, STRING.findall(line))):
                    yield f"{file}:{number}: names {name[0]}: ask the schema, or say it in topics/"
    for script in sorted(root.glob("src/tool/**/*.js")):
        for number, line in enumerate(script.read_text(encoding="utf-8").splitlines(), 1):
            for name in filter(None, map(names.search, re.findall(r"\w+/\w+|\w+_\w+", line))):
                yield f"{script.relative_to(root)}:{number}: names {name[0]}: ask the schema, or say it in topics/"


if __name__ == "__main__":
    found = list(violations((Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent.parent).resolve()))
    sys.exit("\n".join(found) or None)
