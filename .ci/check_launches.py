"""Checks what each benchmark case launches on each AMD GPU against that kernel's assembly."""

import argparse
import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from check_isa import PARTS, Access, Kernel, Part, demangle, read_kernels, read_target

from cases import ELEMENT_BYTES, HERE, Case, read_table
from sources import ops_by_source

# The others' outputs are small beside their inputs.
WRITES_MUCH = re.compile("(log_)?softmax(_backward)?|cross_entropy|transpose|split|concat|cast")


class Launch(NamedTuple):
    kernel: Kernel
    grid: int
    block: int
    shared_bytes: int


def units(cases: list[Case]) -> dict[Path, str]:
    """Each source of the benchmark that the cases run, and the element types that they need."""
    types: dict[Path, set[str]] = defaultdict(set)
    for source, ops in ops_by_source().items():
        for case in cases:
            if case.op in ops:
                types[source] |= {case.dtype, case.text("to", case.dtype)}
    return {source: " ".join(sorted(names)) for source, names in types.items()}


def trace(program: Path, case: Case, part: Part, kernels: dict[str, Kernel]) -> list[Launch]:
    """The launches of one or more of a case's calls, in order."""
    environment = {"STAND_IN_PART": " ".join(map(str, part))}
    run = subprocess.run([program, str(case)], env=environment, capture_output=True, text=True)
    lines = re.findall(r"^launch (\w+) (\d+) (\d+) (\d+)$", run.stdout, re.MULTILINE)
    if not lines:
        raise ValueError(f"nothing was launched:\n{run.stdout}{run.stderr}")
    if missing := [name for name, *_ in lines if name not in kernels]:
        raise ValueError(f"there is no assembly of {demangle(missing[0])}")
    return [Launch(kernels[name], *map(int, sizes)) for name, *sizes in lines]


def limit_faults(launch: Launch, part: Part) -> Iterator[str]:
    if (total := launch.shared_bytes + launch.kernel.shared_bytes) > part.shared_bytes:
        yield f"{total} bytes of shared memory"
    if launch.block > launch.kernel.max_threads:
        yield f"a block of {launch.block} threads, but compiled for {launch.kernel.max_threads}"
    if launch.grid * launch.block >= 2**32:
        yield f"a grid of {launch.grid * launch.block} threads"


def expected_bits(case: Case, kernel_type: str, direction: str) -> int:
    """128, except where a kernel is designed to move less in each lane."""
    source, result = (8 * ELEMENT_BYTES[name] for name in (case.dtype, case.text("to", case.dtype)))
    # Neighbouring lanes take neighbouring elements, one each.
    if kernel_type.startswith(("TinyTopkKernel", "WaveTopkKernel", "SummarizeColumnsKernel")):
        return source
    # Each column that a lane takes costs registers.
    if kernel_type.startswith("ReduceColumnsKernel"):
        return min(64, 4 * source)
    if kernel_type.startswith("RegisterRowsKernel") and len(case.lengths) - 1 not in case.axes:
        return min(128, 4 * source)
    # A cast's vectors have as many elements on both sides.
    return 128 * (source if direction == "load" else result) // max(source, result)


def width_faults(case: Case, kernel: Kernel, kernel_type: str, direction: str) -> Iterator[str]:
    """A kernel also has code for edges, but its aligned path should be what moves the most."""
    bits = expected_bits(case, kernel_type, direction)
    moved = kernel.accesses(direction)
    if not moved:
        yield f"no global {direction}s"
        return
    # This one's aligned path is a short loop, beside an unrolled one for strided rows.
    if kernel_type.startswith("LanesTopkKernel") and Access("global", bits) in moved:
        return
    usual = max(moved, key=lambda access: (moved[access], access))
    if usual.space != "global" or usual.bits < bits:
        yield f"{direction}s are mostly {usual.space} of {usual.bits} bits, not global of {bits}"


def case_faults(case: Case, launches: list[Launch], part: Part) -> Iterator[str]:
    for launch in launches:
        kernel_type = demangle(launch.kernel.name)
        found = list(limit_faults(launch, part))
        if launch is launches[0]:
            found += width_faults(case, launch.kernel, kernel_type, "load")
        if launch is launches[-1] and WRITES_MUCH.fullmatch(case.op):
            found += width_faults(case, launch.kernel, kernel_type, "store")
        yield from (f"{fault}: {kernel_type}" for fault in found)


def check(program: Path, cases: list[Case], target: str, kernels: dict[str, Kernel]) -> bool:
    faults: list[str] = []
    launches: list[Launch] = []
    for case in cases:
        try:
            own = trace(program, case, PARTS[target], kernels)
            found = dict.fromkeys(case_faults(case, own, PARTS[target]))
            faults += (f"  {case}: {fault}" for fault in found)
            launches += own
        except ValueError as error:
            faults.append(f"  {case}: {error}")
    names = {each.kernel.name for each in launches}
    most = max((each.shared_bytes for each in launches), default=0)
    print(f"{target}: {len(cases)} cases launch {len(names)} kernels", end=" ")
    print(f"with up to {most} shared bytes, {len(faults)} faults")
    for fault in faults:
        print(fault)
    return not faults


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("targets", help="print the GPUs to compile for")
    commands.add_parser("units", help="print each source to compile, and its element types")
    checking = commands.add_parser("check")
    checking.add_argument("program", type=Path, help="the benchmark, on hip_stand_in.cpp")
    checking.add_argument("files", nargs="+", type=Path, help="its assembly for each GPU")
    args = parser.parse_args()
    cases = [case for case, _ in read_table(HERE / "cases.csv")]
    if args.command == "targets":
        print(*PARTS, sep="\n")
    elif args.command == "units":
        for source, types in units(cases).items():
            print(source.relative_to(HERE.parent), types)
    else:
        kernels: dict[str, dict[str, Kernel]] = {target: {} for target in PARTS}
        for assembly in (path.read_text() for path in args.files):
            kernels[read_target(assembly)] |= {each.name: each for each in read_kernels(assembly)}
        verdicts = [check(args.program, cases, *entry) for entry in kernels.items()]
        return 0 if all(verdicts) else 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
