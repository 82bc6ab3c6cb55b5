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
{declarations}
void call(wk::Context& ctx, float* data[4], int64_t* integers, int m, int n{more}) {{
  const auto x = wk::make_tensor_view(static_cast<const float*>(data[0]), {{m, n}});
  const auto dy = wk::make_tensor_view(static_cast<const float*>(data[1]), {{m, n}});
  const auto y = wk::make_tensor_view(data[2], {{m, n}});
  const auto dx = wk::make_tensor_view(data[3], {{m, n}});
  const auto half = wk::make_tensor_view(reinterpret_cast<wk::half_t*>(data[3]), {{m, n}});
  const auto index = wk::make_tensor_view(integers, {{m, n}});
  {statement};
}}
"""
STATIC_SOFTMAX = """
  const wk::Sequence<4096, 1024> shape;
  wk::softmax(ctx, wk::make_tensor_view(x.Data(), shape), wk::make_tensor_view(y.Data(), shape))"""

ROW_OPERATION = """
struct Normalize {
  using State = float;
  WAVEKIT_DEVICE static State Empty() { return 0; }
  WAVEKIT_DEVICE static void Add(State& sum, float x) { sum += x; }
  WAVEKIT_DEVICE static void Merge(State& sum, State other) { sum += other; }
  WAVEKIT_DEVICE static void Report(State sum, float& y) { y = sum; }
  WAVEKIT_DEVICE static void Map(State sum, float x, float& y) { y = x / sum; }
};"""


class Unit(NamedTuple):
    header: str
    statement: str
    limit: float = 3

    def source(self) -> str:
        more = ", wk::sharded::Communicator& comm" if self.header == "sharded" else ""
        declarations = ROW_OPERATION if self.header == "rows" else ""
        return TEMPLATE.format(
            declarations=declarations, header=self.header, statement=self.statement, more=more
        )


ADD, MUL, MAX, NORM2 = (f"wk::ReduceTensorOp::{op}" for op in ("ADD", "MUL", "MAX", "NORM2"))
# They are compiled and never run, so the lengths needn't fit.
UNITS = {
    "static_softmax": Unit("softmax", STATIC_SOFTMAX, limit=1),
    "softmax": Unit("softmax", "wk::softmax(ctx, x, y)"),
    "log_softmax": Unit("softmax", "wk::log_softmax(ctx, x, y)"),
    "softmax_backward": Unit("softmax", "wk::softmax_backward(ctx, x, dy, dx)"),
    "log_softmax_backward": Unit("softmax", "wk::log_softmax_backward(ctx, x, dy, dx)"),
    "cross_entropy": Unit("cross_entropy", "wk::cross_entropy(ctx, x, index, y, dx)"),
    "sum": Unit("reduce", f"wk::reduce_tensor<{ADD}>(ctx, x, y)"),
    "norm": Unit("reduce", f"wk::reduce_tensor<{NORM2}>(ctx, x, y)"),
    "product": Unit("reduce", f"wk::reduce_tensor<{MUL}>(ctx, x, y)"),
    "arg_max": Unit("reduce", f"wk::reduce_tensor<{MAX}>(ctx, x, y, index)"),
    "own_operator": Unit("reduce", "wk::reduce_tensor(ctx, x, y, wk::reduce::Max{})"),
    "max_backward": Unit("reduce", f"wk::reduce_tensor_backward<{MAX}>(ctx, x, y, dy, dx)"),
    "product_backward": Unit("reduce", f"wk::reduce_tensor_backward<{MUL}>(ctx, x, y, dy, dx)"),
    "reduce_rows": Unit(
        "rows", "wk::reduce_rows(ctx, Normalize{}, wk::inputs(x), wk::outputs(wk::per_row(y)))"
    ),
    "transform_rows": Unit(
        "rows", "wk::transform_rows(ctx, Normalize{}, wk::inputs(x), wk::outputs(y))"
    ),
    "topk": Unit("topk", "wk::topk(ctx, x, y, index)"),
    "topk_backward": Unit("topk", "wk::topk_backward(ctx, dy, index, dx)"),
    "softmax_topk": Unit("softmax_topk", "wk::softmax_topk(ctx, x, y, index)"),
    "softmax_topk_backward": Unit(
        "softmax_topk", "wk::softmax_topk_backward(ctx, x, index, dy, dx)"
    ),
    "transpose": Unit("transpose", "wk::transpose(ctx, x, y)"),
    "transpose_backward": Unit("transpose", "wk::transpose_backward(ctx, dy, dx)"),
    "split": Unit("split", "wk::split(ctx, x, {y, dx}, 1)"),
    "split_backward": Unit("split", "wk::split_backward(ctx, {x, dy}, dx, 1)"),
    "concat": Unit("concat", "wk::concat(ctx, {x, dy}, y, 1)"),
    "concat_backward": Unit("concat", "wk::concat_backward(ctx, dy, {y, dx}, 1)"),
    "cast": Unit("cast", "wk::cast(ctx, x, half)"),
    "cast_backward": Unit("cast", "wk::cast_backward(ctx, half, y)"),
    "metrics": Unit("metrics", "wk::MetricsAccumulator{ctx}.AddClassification(x, index)"),
    "sharded_softmax": Unit("sharded", "wk::sharded::softmax(ctx, comm, x, 0, y)"),
    "sharded_cross_entropy": Unit(
        "sharded", "wk::sharded::cross_entropy(ctx, comm, x, 0, index, y, dx)"
    ),
    "sharded_arg_max": Unit(
        "sharded", f"wk::sharded::reduce_tensor<{MAX}>(ctx, comm, x, 0, y, index)"
    ),
    "sharded_topk": Unit("sharded", "wk::sharded::topk(ctx, comm, x, 0, y, index)"),
}


def compile_seconds(source: str, options: argparse.Namespace) -> float:
    """User time on the processor, which a busy machine disturbs less than the time on the clock."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "unit.cu"
        path.write_text(source)
        command = ["nvcc", "-std=c++20", f"-arch={options.arch}", f"-I{INCLUDE}", "-c", str(path)]
        command.append("-diag-suppress=177,550")  # Each unit uses only some of the views.
        times = []
        for _ in range(options.repeat):
            before = os.times().children_user
            subprocess.run(command, cwd=folder, check=True)
            times.append(os.times().children_user - before)
        return min(times)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=UNITS, default=list(UNITS), metavar="UNIT")
    parser.add_argument("--arch", default="sm_90")
    parser.add_argument("--repeat", type=int, choices=range(1, 10), default=1, help="keep the best")
    options = parser.parse_args()
    baseline = compile_seconds(BASELINE, options)
    print(f"{'seconds':>8}{'ratio':>7}{'limit':>7}\n{baseline:8.1f}{'':14}  cub::DeviceReduce::Sum")
    within_limits = True
    for name in options.only:
        unit = UNITS[name]
        seconds = compile_seconds(unit.source(), options)
        print(f"{seconds:8.1f}{seconds / baseline:7.2f}{unit.limit:7.0f}  {name}", flush=True)
        within_limits &= seconds <= unit.limit * baseline
    return 0 if within_limits else 1


if __name__ == "__main__":
    sys.exit(main())
