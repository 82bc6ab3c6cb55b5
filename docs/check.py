"""Fails if a page's link leads nowhere, or its C++ isn't an excerpt of a file that CI compiles."""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BLOCK = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
RELATIVE_LINK = re.compile(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)")


def project_files(*patterns: str) -> list[Path]:
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", *patterns]
    names = subprocess.check_output(command, cwd=ROOT, text=True).split("\0")
    return [ROOT / name for name in names if (ROOT / name).is_file()]


def without_spacing(code: str) -> str:
    return "".join(code.split())


def prose(page: Path) -> str:
    return BLOCK.sub("", page.read_text(encoding="utf-8"))


def anchors(page: Path) -> set[str]:
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings}


def faults(page: Path, sources: list[str]) -> Iterator[str]:
    for language, code in BLOCK.findall(page.read_text(encoding="utf-8")):
        for paragraph in code.split("\n\n") if language == "cpp" else []:
            if not any(without_spacing(paragraph) in source for source in sources):
                yield f"this is in neither example/ nor docs/snippets.cpp:\n{paragraph}"
    for path, anchor in RELATIVE_LINK.findall(re.sub(r"`[^`]*`", "", prose(page))):
        target = page.parent / path if path else page
        if not target.exists():
            yield f"there is no file {path}"
        elif anchor and anchor not in anchors(target):
            yield f"{target.name} has no heading for #{anchor}"


def main() -> int:
    compiled = project_files("example/*.[ch]pp", "docs/snippets.cpp")
    sources = [without_spacing(path.read_text(encoding="utf-8")) for path in compiled]
    pages = project_files("*.md")
    found = [f"{p.relative_to(ROOT)}: {fault}" for p in pages for fault in faults(p, sources)]
    print(*found, f"docs: {len(pages)} pages, {len(found)} faults", sep="\n")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
