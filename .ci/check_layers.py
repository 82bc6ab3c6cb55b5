"""Fails if a header includes a folder that isn't below its own, or has vendor code out of place."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path, PurePath

ROOT = Path(__file__).resolve().parent.parent / "include" / "wavekit"

# Lowest first. "ops/*" stands for each operation's folder, and "." for the headers users include.
LAYERS = [
    "config.hpp",
    "core",
    "platform",
    "numeric",
    "descriptor",
    "functor",
    "tensor",
    "collective",
    "runtime",
    "problem",
    "engine",
    "ops/*",
    "sharded",
    ".",
    "ck",
    "ck.hpp",
]
INCLUDE = re.compile(r'\s*#\s*include\s*(?:"(wavekit/)?([^"]+)"|<wavekit/)')
VENDOR_CODE = re.compile(
    r"__(CUDA|NVCC|HIP|GFX|gfx|builtin_amdgcn|shfl|syncthreads|global__|device__|shared__)"
    r"|\b(asm|threadIdx|blockIdx|(cuda|hip)[A-Z]\w*)\b"
    r"|WAVEKIT_(BACKEND_|DEVICE_PASS|EMULATE\b)"
)


def folder_of(header: PurePath) -> str:
    if len(header.parts) == 1:
        return header.name if header.name in LAYERS else "."
    return "/".join(header.parts[:2]) if header.parts[0] == "ops" else header.parts[0]


def height(folder: str) -> int:
    if folder.startswith("ops/"):
        folder = "ops/*"
    if folder not in LAYERS:
        sys.exit(f"{folder}/ has no place among the layers in {__file__}")
    return LAYERS.index(folder)


def faults(header: PurePath) -> Iterator[str]:
    own = folder_of(header)
    for number, line in enumerate((ROOT / header).read_text().splitlines(), 1):
        place = f"include/wavekit/{header}:{number}"
        if include := INCLUDE.match(line):
            if not include[1]:
                yield f'{place}: spell this include "wavekit/..."'
                continue
            other = folder_of(PurePath(include[2]))
            if other != own and height(other) >= height(own):
                yield f"{place}: {include[2]} is not in a folder below {own}"
        elif own not in ("platform", "config.hpp") and VENDOR_CODE.search(line.split("//")[0]):
            yield f"{place}: vendor code belongs in platform/"


def main() -> int:
    headers = sorted(path.relative_to(ROOT) for path in ROOT.rglob("*.hpp"))
    found = [fault for header in headers for fault in faults(header)]
    print(*found, f"layers: {len(headers)} headers, {len(found)} faults", sep="\n")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
