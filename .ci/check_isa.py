"""Fails if a kernel in AMD assembly files spills vector registers or uses private memory."""

import argparse
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Kernel:
    name: str
    registers: int
    spills: int
    private_bytes: int


def read_kernels(assembly: str) -> list[Kernel]:
    """Reads the metadata that the compiler appends, which has one of each field a kernel."""

    def column(field: str) -> list[str]:
        return re.findall(rf"^  [ -] \.{field}: +(\S+)$", assembly, re.MULTILINE)

    fields = ("name", "vgpr_count", "vgpr_spill_count", "private_segment_fixed_size")
    return [
        Kernel(name, int(registers), int(spills), int(private_bytes))
        for name, registers, spills, private_bytes in zip(*map(column, fields), strict=True)
    ]


def demangle(name: str) -> str:
    text = subprocess.check_output(["llvm-cxxfilt-22", "--no-params", name], text=True)
    return re.sub(r"wavekit::on_hip::(detail::)?", "", text.strip())


def check(path: Path, list_all: bool) -> bool:
    kernels = read_kernels(path.read_text())
    # A run-time index into a register array shows as private memory, not as a spill.
    faulty = [kernel for kernel in kernels if kernel.spills or kernel.private_bytes]
    print(f"{path.name}: {len(kernels)} kernels, {len(faulty)} with spills or private memory")
    for kernel in kernels if list_all else faulty:
        print(
            f"  {kernel.registers:3} registers, {kernel.spills} spilled, "
            f"{kernel.private_bytes} private bytes: {demangle(kernel.name)}"
        )
    return bool(kernels) and not faulty


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--list", action="store_true", help="print every kernel")
    args = parser.parse_args()
    verdicts = [check(path, args.list) for path in args.files]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
