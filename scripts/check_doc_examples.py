"""Checks that each C++ block in the docs is copied from a file that is compiled. usage: check_doc_examples.py [ROOT]"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

BLOCK = re.compile(r"^ *```(?:cpp|c\+\+)\n(.*?)^ *```", re.MULTILINE | re.DOTALL)


def bare_lines(code: str) -> str:
    """The lines without indentation or blank ones, framed so that `in` matches whole lines only."""
    return "\n" + "".join(line.strip() + "\n" for line in code.splitlines() if line.strip())


def sources_for(root: Path, page: Path) -> list[str]:
    """A page for maintainers may quote the project's own source. The others quote the examples."""
    folders = ["examples", "include", "src", "bench"] if page.name == "architecture.md" else ["examples"]
    files = (file for folder in folders for file in (root / folder).rglob("*.[ch]pp"))
    return [bare_lines(file.read_text(encoding="utf-8")) for file in files]


def strays(root: Path) -> Iterator[str]:
    for page in sorted([*root.glob("*.md"), *root.glob("docs/*.md")]):
        text = page.read_text(encoding="utf-8")
        sources = sources_for(root, page)
        for block in BLOCK.finditer(text):
            if not any(bare_lines(block[1]) in source for source in sources):
                line = text.count("\n", 0, block.start()) + 1
                yield f"{page.relative_to(root)}:{line}: no compiled example holds these lines"


if __name__ == "__main__":
    sys.exit("\n".join(strays(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent.parent)) or None)
