"""Fails if a static call compiles too many kernels, or passes one of them too many bytes."""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

INCLUDE = Path(__file__).resolve().parent.parent / "include"
MOST_KERNELS = 3
MOST_ARGUMENT_BYTES = 128

TEMPLATE = """
#include <wavekit/{header}.hpp>
namespace wk = wavekit;
template <int... Lengths, class T>
auto view(T* data, int rows) {{
  return wk::make_tensor_view(data, wk::make_tuple(rows, wk::Number<Lengths>{{}}...));
}}
void call(wk::Context& ctx, float* x, float* y, wk::bhalf_t* narrow, int* indices, int n) {{
  {statement};
}}
"""
# The outermost length is left to run time, which takes the most kernels.
CALLS = [
    ("softmax", "wk::softmax(ctx, view<86>(x, n), view<86>(y, n))"),
    ("softmax", "wk::softmax(ctx, view<4096>(narrow, n), view<4096>(y, n))"),
    (
        "reduce",
        "wk::reduce_tensor<wk::ReduceTensorOp::ADD>"
        "(ctx, view<65, 192>(x, n), view<192>(y, n), wk::Sequence<1>{})",
    ),
    (
        "reduce",
        "wk::reduce_tensor<wk::ReduceTensorOp::MAX>"
        "(ctx, view<1000>(x, n), view<>(y, n), view<>(indices, n), wk::Sequence<1>{})",
    ),
    ("topk", "wk::topk(ctx, view<128>(x, n), view<8>(y, n), view<8>(indices, n))"),
    ("topk", "wk::topk(ctx, view<4096>(narrow, n), view<64>(y, n), view<64>(indices, n))"),
    (
        "transpose",
        "wk::transpose(ctx, view<49, 96>(x, n), view<96, 49>(y, n), wk::Sequence<0, 2, 1>{})",
    ),
]

# Every file also has an empty probe_kernel, from which the context learns what it was compiled for.
ENTRY = re.compile(r"\.entry \w+kernel_entry\w+\((.*?)\)", re.DOTALL)
PARAMETER = re.compile(r"\.param (?:\.align (\d+) )?\.\w(\d+) [^\[,]+(?:\[(\d+)\])?")


def argument_bytes(parameters: str) -> int:
    """With the padding between them."""
    end = 0
    for alignment, bits, count in PARAMETER.findall(parameters):
        size = int(bits) // 8
        end += -end % int(alignment or size) + size * int(count or 1)
    return end


def kernels_of(header: str, statement: str) -> list[int]:
    """The bytes of each kernel's arguments."""
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder) / "call.cu"
        source.write_text(TEMPLATE.format(header=header, statement=statement))
        flags = ["-std=c++20", "-arch=sm_90", "--Ofast-compile=max", f"-I{INCLUDE}"]
        subprocess.run(["nvcc", *flags, "-ptx", source.name], cwd=folder, check=True)
        ptx = source.with_suffix(".ptx").read_text()
    return [argument_bytes(parameters) for parameters in ENTRY.findall(ptx)]


def main() -> int:
    faults = 0
    for header, statement in CALLS:
        sizes = kernels_of(header, statement)
        passes = 0 < len(sizes) <= MOST_KERNELS and all(
            0 < size <= MOST_ARGUMENT_BYTES for size in sizes
        )
        print("ok    " if passes else "FAILED", f"arguments of {sizes} bytes: {statement}")
        faults += not passes
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
