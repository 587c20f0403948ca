"""Each `vmcost run` and `vmcost list` in the docs and the help is accepted, and selects at least one case."""

import re
import shlex
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

COMMAND = r"(?:build/bin/)?vmcost (?:run|list)\b|\./dev bench\b"
ON_A_LINE = re.compile(rf"^ *(?:\$ )?((?:{COMMAND})(?: +[-#].*)?)$", re.MULTILINE)
IN_A_SENTENCE = re.compile(rf"`((?:{COMMAND}) -[^`]*)`")
# A placeholder, a shell's work or a file of the reader's.
NOT_LITERAL = re.compile(r"\.\.\.|…|\$[\w({]|\.so\b| [|>] |[ =][A-Z]{3,}\b")


def commands_in(text: str) -> Iterator[list[str]]:
    text = text.replace("\\\n", " ")
    for command in ON_A_LINE.findall(text) + [span.replace("\\|", "|") for span in IN_A_SENTENCE.findall(text)]:
        if not NOT_LITERAL.search(command.partition(" #")[0]):
            _, verb, *options = shlex.split(command, comments=True)
            yield ["run" if verb == "bench" else verb, *options]


def main(root: Path, vmcost: str) -> None:
    texts = [page.read_text(encoding="utf-8") for page in (*root.glob("*.md"), *root.glob("docs/*.md"))]
    texts += [subprocess.check_output([vmcost, verb, "--help"], text=True) for verb in ("run", "list")]
    commands = sorted({tuple(words) for text in texts for words in commands_in(text)})
    problems = [] if len(commands) >= 10 else [f"only {len(commands)} commands were found"]
    for words in commands:
        dry = ["--dry-run"] if words[0] == "run" and "--dry-run" not in words else []
        result = subprocess.run([vmcost, *words, *dry], capture_output=True, text=True, check=False)
        if result.returncode != 0:
            problems.append(f"vmcost {shlex.join(words)}\n  {result.stderr}")
    print(f"tried {len(commands)} commands")
    sys.exit("\n".join(problems) or None)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
