"""Times nvcc on a file that calls one operation, against one that calls cub::DeviceReduce::Sum."""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

INCLUDE = Path(__file__).resolve().parent.parent / "include"

BASELINE = """
#include <cub/device/device_reduce.cuh>
void call(void* scratch, size_t bytes, const float* in, float* out, int n) {
  cub::DeviceReduce::Sum(scratch, bytes, in, out, n);
}
"""
TEMPLATE = """
#include <wavekit/{header}.hpp>
namespace wk = wavekit;
void call(wk::Context& ctx, const float* in, float* out, int64_t* index, int m, int n, int k) {{
  const auto view = [](auto* data, int rows, int columns) {{
    return wk::make_tensor_view(data, {{rows, columns}});
  }};
  {statement};
}}
"""
STATIC_SOFTMAX = """
  const auto shape = wk::make_naive_tensor_descriptor_packed(
      wk::make_tuple(wk::Number<4096>{}, wk::Number<1024>{}));
  wk::softmax(ctx, wk::make_tensor_view(in, shape), wk::make_tensor_view(out, shape))"""


class Unit(NamedTuple):
    header: str
    statement: str
    limit: float = 3


X = "ctx, view(in, m, n)"
SELECTION = f"{X}, view(out, m, k), view(index, m, k)"
ADD, MAX = (f"wk::reduce_tensor<wk::ReduceTensorOp::{op}>" for op in ("ADD", "MAX"))
UNITS = {
    "softmax": Unit("softmax", f"wk::softmax({X}, view(out, m, n))"),
    "log_softmax": Unit("softmax", f"wk::log_softmax({X}, view(out, m, n))"),
    "static_softmax": Unit("softmax", STATIC_SOFTMAX, limit=1),
    "reduce": Unit("reduce", f"{ADD}({X}, view(out, m, 1), {{.axes = {{1}}}})"),
    "arg_reduce": Unit(
        "reduce", f"{MAX}({X}, view(out, m, 1), view(index, m, 1), {{.axes = {{1}}}})"
    ),
    "topk": Unit("topk", f"wk::topk({SELECTION})"),
    "transpose": Unit("transpose", f"wk::transpose({X}, view(out, n, m))"),
}


def compile_seconds(source: str, options: argparse.Namespace) -> float:
    """Processor time, which a busy machine disturbs less than the time on the clock."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "unit.cu"
        path.write_text(source)
        command = ["nvcc", "-std=c++20", f"-arch={options.arch}", f"-I{INCLUDE}", "-c", str(path)]
        times = []
        for _ in range(options.repeat):
            before = os.times()
            subprocess.run(command, cwd=folder, check=True)
            after = os.times()
            user = after.children_user - before.children_user
            times.append(user + after.children_system - before.children_system)
        return min(times)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=UNITS, default=list(UNITS))
    parser.add_argument("--arch", default="sm_90")
    parser.add_argument("--repeat", type=int, choices=range(1, 10), default=1, help="keep the best")
    options = parser.parse_args()
    baseline = compile_seconds(BASELINE, options)
    print(f"{'seconds':>8}{'ratio':>7}{'limit':>7}\n{baseline:8.1f}{'':14}  cub::DeviceReduce::Sum")
    within_limits = True
    for name in options.only:
        unit = UNITS[name]
        seconds = compile_seconds(TEMPLATE.format(**unit._asdict()), options)
        print(f"{seconds:8.1f}{seconds / baseline:7.2f}{unit.limit:7.0f}  {name}", flush=True)
        within_limits &= seconds <= unit.limit * baseline
    return 0 if within_limits else 1


if __name__ == "__main__":
    sys.exit(main())
