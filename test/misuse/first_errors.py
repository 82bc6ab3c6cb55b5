"""Checks that the first error for each misuse is the library's own sentence.

In the file of cases, a line that starts with '# ' is part of a sentence. Each line under it is a
statement, which is compiled alone after arguments.hpp and must fail with that sentence.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

HEADER = Path(__file__).with_name("arguments.hpp")
ERROR = re.compile(r"^.*\berror( #\S+)?: (.*)$", re.MULTILINE)


def read_cases(path: Path) -> Iterator[tuple[str, str]]:
    sentence = ""
    for line in path.read_text().splitlines():
        if line.startswith("# "):
            sentence = line.removeprefix("# ")
        elif line:
            yield line, sentence


def first_error(command: list[str], folder: Path, statement: str) -> str | None:
    source = folder / "case.cpp"
    source.write_text(f"void misuse() {{ {statement} }}\n")
    result = subprocess.run(
        [*command, "-include", str(folder / HEADER.name), str(source)],
        capture_output=True,
        text=True,
        check=False,
        env={**os.environ, "LC_ALL": "C"},
    )
    if result.returncode == 0:
        return None
    error = ERROR.search(result.stderr)
    return error[2] if error else result.stderr


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--precompile", action="store_true", help="for g++ or clang, as plain C++")
    parser.add_argument("cases", type=Path)
    parser.add_argument("command", nargs=argparse.REMAINDER, help="the compiler and its flags")
    args = parser.parse_args()
    cases = list(read_cases(args.cases))
    command: list[str] = args.command
    failures = 0
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        header = shutil.copy(HEADER, folder)
        if args.precompile:
            subprocess.run([*command, "-xc++-header", header, "-o", f"{header}.gch"], check=True)
            command += ["-fsyntax-only", "-Wfatal-errors"]
        if (error := first_error(command, folder, "")) is not None:
            sys.exit(f"{HEADER.name} alone fails: {error}")
        for statement, sentence in cases:
            error = first_error(command, folder, statement)
            if error is None or sentence not in error:
                failures += 1
                print(
                    f"{statement}\n  wanted: {sentence}\n  got: {error or 'no error'}", flush=True
                )
    print(f"{len(cases) - failures} of {len(cases)} misuses give their sentence first")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
