"""Fails if a kernel in AMD assembly files spills, uses private memory or exceeds a GPU's limits."""

import argparse
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple


class Part(NamedTuple):
    """A GPU as HIP reports it: on the Radeons, a multiprocessor is two compute units."""

    lanes: int
    multiprocessors: int
    shared_bytes: int


PARTS = {
    "gfx90a": Part(64, 104, 64 * 1024),  # MI210
    "gfx942": Part(64, 304, 64 * 1024),  # MI300X
    "gfx950": Part(64, 256, 160 * 1024),  # MI355X
    "gfx1030": Part(32, 30, 64 * 1024),  # PRO W6800
    "gfx1100": Part(32, 48, 64 * 1024),  # RX 7900 XTX
    "gfx1201": Part(32, 32, 64 * 1024),  # RX 9070 XT
}
MAX_ARGUMENT_BYTES = 4096


class Access(NamedTuple):
    space: str  # global, or flat where the compiler couldn't tell: that waits for shared memory too
    bits: int


@dataclass(frozen=True)
class Kernel:
    name: str
    registers: int
    spills: int
    private_bytes: int
    dynamic_stack: bool
    shared_bytes: int
    argument_bytes: int
    max_threads: int
    lanes: int
    code: str

    def accesses(self, direction: str) -> Counter[Access]:
        """The bits that the code's loads, or stores, of each kind move together."""
        moved: Counter[Access] = Counter()
        for space, suffix in re.findall(rf"^\s+(global|flat)_{direction}_(\w+)", self.code, re.M):
            moved[Access(space, access_bits(suffix))] += access_bits(suffix)
        return moved


def access_bits(suffix: str) -> int:
    """From the end of a mnemonic: dwordx4 or ushort up to gfx10, b128 or d16_u8 after it."""
    if words := re.match(r"dword(?:x(\d))?", suffix):
        return 32 * int(words[1] or 1)
    if "byte" in suffix or "short" in suffix:
        return 8 if "byte" in suffix else 16
    return int(re.findall(r"\d+", suffix)[-1])


def read_kernels(assembly: str) -> list[Kernel]:
    """Reads the metadata that the compiler appends, which has one of each field a kernel."""

    def column(field: str) -> list[str]:
        return re.findall(rf"^  [ -] \.{field}: +(\S+)$", assembly, re.MULTILINE)

    def numbers(field: str) -> list[int]:
        return [int(value) for value in column(field)]

    def code(name: str) -> str:
        start = assembly.index(f"\n{name}:")
        return assembly[start : assembly.index("\n.Lfunc_end", start)]

    columns = zip(
        column("name"),
        numbers("vgpr_count"),
        numbers("vgpr_spill_count"),
        numbers("private_segment_fixed_size"),
        [value == "true" for value in column("uses_dynamic_stack")],
        numbers("group_segment_fixed_size"),
        numbers("kernarg_segment_size"),
        numbers("max_flat_workgroup_size"),
        numbers("wavefront_size"),
        map(code, column("name")),
        strict=True,
    )
    return [Kernel(*fields) for fields in columns]


def read_target(assembly: str) -> str:
    return str(re.findall(r'\.amdgcn_target "amdgcn-amd-amdhsa--(\w+)', assembly)[0])


def kernel_faults(kernel: Kernel, part: Part) -> Iterator[str]:
    if kernel.spills:
        yield f"{kernel.spills} spilled registers"
    # A run-time index into a register array shows as private memory, not as a spill.
    if kernel.private_bytes or kernel.dynamic_stack:
        yield f"{kernel.private_bytes or 'unbounded'} private bytes"
    if kernel.shared_bytes > part.shared_bytes:
        yield f"{kernel.shared_bytes} bytes of shared memory"
    if kernel.argument_bytes > MAX_ARGUMENT_BYTES:
        yield f"{kernel.argument_bytes} bytes of arguments"
    # These add +0 to a product as they round it to a half, which turns -0 into +0.
    if re.search(r"v_fma_mix(lo|hi)_f16", kernel.code):
        yield "a product fused with its conversion to half"
    if kernel.lanes != part.lanes:
        yield f"{kernel.lanes} lanes"


@cache
def demangle(name: str) -> str:
    """A kernel's type and then its arguments' types."""
    text = subprocess.check_output(["llvm-cxxfilt-22", "--no-params", name], text=True)
    text = re.sub(r"wavekit::abi\d+_hip::(detail::|platform::)?|resident::", "", text.strip())
    return re.sub(r"^kernel_entry<.*?, KernelCall<|, std::integer_sequence<[^>]*>|>>$", "", text)


def check(path: Path, list_all: bool) -> bool:
    assembly = path.read_text()
    kernels, part = read_kernels(assembly), PARTS[read_target(assembly)]
    faults = [list(kernel_faults(kernel, part)) for kernel in kernels]
    print(f"{path.name}: {len(kernels)} kernels, {sum(map(bool, faults))} with faults")
    for kernel, found in zip(kernels, faults, strict=True):
        if found or list_all:
            notes = ", ".join([f"{kernel.registers:3} registers", *found])
            print(f"  {notes}: {demangle(kernel.name)}")
    return bool(kernels) and not any(faults)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--list", action="store_true", help="print every kernel")
    args = parser.parse_args()
    verdicts = [check(path, args.list) for path in args.files]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
