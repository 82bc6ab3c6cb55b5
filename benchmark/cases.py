"""Case lists, and the tables of times that are keyed by them."""

import argparse
import csv
import re
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
ELEMENT_BYTES = {
    name: size
    for size, names in {
        1: "f8e4m3 f8e5m2 i8 u8",
        2: "f16 bf16 i16 u16",
        4: "f32 i32 u32",
        8: "f64 i64 u64",
    }.items()
    for name in names.split()
}

# How many inputs of the case's shape each of these has. They map a row after seeing all of it.
ROW_MAP_INPUTS = {"softmax": 1, "log_softmax": 1, "cross_entropy": 1, "softmax_backward": 2}
LINE_BYTES = 128
ON_CHIP_BYTES = 2 << 20


class Case(NamedTuple):
    op: str
    dtype: str
    shape: str
    args: str
    data: str

    def __str__(self) -> str:
        """The spelling that the benchmark programs take."""
        return "/".join(self._replace(args=",".join(self.args.split())))

    @property
    def lengths(self) -> list[int]:
        return [int(length) for length in self.shape.split("x")]

    def text(self, key: str, default: str = "") -> str:
        return dict(arg.split("=") for arg in self.args.split()).get(key, default)

    def integers(self, key: str) -> list[int]:
        return [int(value) for value in self.text(key).split(":") if value]

    def flag(self, key: str) -> bool:
        """A flag is on unless the case turns it off."""
        return self.text(key) != "0"

    @property
    def k(self) -> int:
        return int(self.text("k", "0"))

    @property
    def piece_sizes(self) -> list[int]:
        if parts := self.integers("parts"):
            return [self.lengths[self.axes[0]] // parts[0]] * parts[0]
        return self.integers("sizes")

    @property
    def axes(self) -> list[int]:
        axes = self.integers("axes") or self.integers("axis") or [-1]
        return [axis % len(self.lengths) for axis in axes]

    @property
    def second_read_factor(self) -> float:
        """The bytes that it must move over the floor's: 1 unless a row can't be held on chip."""
        if not (inputs := ROW_MAP_INPUTS.get(self.op, 0)):
            return 1
        lengths, axes = self.lengths, self.axes
        # Memory moves in lines, so a row comes with its neighbours in those that it touches.
        touched = span = ELEMENT_BYTES[self.dtype]
        for axis in reversed(range(len(lengths))):
            span *= lengths[axis]
            if axis in axes:
                touched *= lengths[axis]
            elif touched < LINE_BYTES:
                touched = min(span, LINE_BYTES)
        return 1 if inputs * touched <= ON_CHIP_BYTES else (2 * inputs + 1) / (inputs + 1)


Row = tuple[Case, dict[str, str]]


def cells_in(line: str) -> set[str]:
    return {cell.strip(' "\r\n').lower() for cell in re.split(r"[,;\t|]", line)}


def usual_spelling(cell: str) -> str:
    """In lower case, but for the names of reductions."""
    return re.sub(r"(?<=\bfn=)\w+", lambda name: name[0].upper(), " ".join(cell.lower().split()))


def read_table(path: Path, *needed: str) -> list[Row]:
    """Each line's case and its other columns. Exits with a message if the file is unusable."""
    names = {name.lower(): name for name in (*Case._fields, *needed)}
    try:
        text = path.read_text(encoding="utf-8-sig").splitlines(keepends=True)
        # A title or notes may stand above the line that names the columns.
        headers = (i for i, line in enumerate(text) if names.keys() <= cells_in(line))
        if (header := next(headers, None)) is None:
            sys.exit(f"{path}: no line names all of these columns: {', '.join(names.values())}")
        delimiter = csv.Sniffer().sniff(text[header], delimiters=",;\t|").delimiter
        reader = csv.DictReader(
            text[header:], restval="", delimiter=delimiter, skipinitialspace=True
        )
        reader.fieldnames = [names.get(n.strip().lower(), n) for n in reader.fieldnames or []]
        lines = [(header + reader.line_num, line) for line in reader]
    except (OSError, UnicodeDecodeError, csv.Error) as error:
        sys.exit(f"{path} can't be read as UTF-8 CSV: {error}")
    rows = []
    for number, line in lines:
        case = Case(*(usual_spelling(line.pop(name)) for name in Case._fields))
        if not any(case):
            continue
        if not re.fullmatch(r"\w+/\w+/[1-9]\d*(x[1-9]\d*)*/(\w+=[^,/=]+,?)*/\w+", str(case)):
            sys.exit(f"{path}:{number}: '{case}' is not like topk/f32/64x4096/axis=1,k=8/normal")
        rows.append((case, line))
    return rows


def write_table(path: Path, rows: Iterable[Row], columns: Iterable[str]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, [*Case._fields, *columns], lineterminator="\n")
        writer.writeheader()
        writer.writerows(case._asdict() | others for case, others in rows)


def add_case_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--cases", type=Path, default=HERE / "cases.csv", help="the case list")
    parser.add_argument(
        "--filter",
        default="",
        metavar="REGEX",
        help="searched for in a case's spelling, such as topk/f32/64x128256/axis=1,k=50/normal",
    )


def selected_cases(options: argparse.Namespace) -> list[Case]:
    try:
        pattern = re.compile(options.filter)
    except re.error as error:
        sys.exit(f"--filter is not a regular expression: {error}")
    cases = [case for case, _ in read_table(options.cases) if pattern.search(str(case))]
    if not cases:
        sys.exit(f"no case of {options.cases} matches '{options.filter}'")
    return list(dict.fromkeys(cases))
