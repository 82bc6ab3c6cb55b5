"""PyTorch, eager and compiled, timed by graph replay as in harness/timing.cpp."""

import statistics
from collections.abc import Callable, Sequence
from itertools import pairwise

import torch

from cases import Case
from peers.inputs import count_sets, make_inputs, output_dtype

Operation = Callable[..., Sequence[torch.Tensor]]


def reduction(case: Case) -> Operation:
    axes, name = case.axes, case.text("fn")
    if name in ("NORM1", "NORM2", "AMAX"):
        order = {"NORM1": 1, "NORM2": 2, "AMAX": torch.inf}[name]
        return lambda x: [torch.linalg.vector_norm(x, order, axes)]
    function = {"ADD": torch.sum, "AVG": torch.mean, "MIN": torch.amin, "MAX": torch.amax}[name]
    return lambda x: [function(x, axes)]


def loss_and_gradient(x: torch.Tensor, labels: torch.Tensor, axis: int) -> list[torch.Tensor]:
    """The kernels that autograd would run, without its tape, which a graph can't capture simply."""
    aten = torch.ops.aten
    log_y = torch.log_softmax(x, axis)
    loss, weight = aten.nll_loss_forward(log_y, labels, None, 0, -100)
    gradient = aten.nll_loss_backward(torch.ones_like(loss), log_y, labels, None, 0, -100, weight)
    return [loss, aten._log_softmax_backward_data(gradient, log_y, axis, x.dtype)]


def operation(case: Case) -> Operation:
    if case.op == "reduce":
        return reduction(case)
    if len(case.axes) > 1:
        raise NotImplementedError(f"{case.op} over several axes")
    axis, k, name = case.axes[0], case.k, case.text("fn")
    largest, in_order = case.flag("largest"), case.flag("sorted")
    perm, sizes, to = case.integers("perm"), case.piece_sizes, output_dtype(case)
    operations: dict[str, Operation] = {
        "softmax": lambda x: [torch.softmax(x, axis)],
        "log_softmax": lambda x: [torch.log_softmax(x, axis)],
        "softmax_backward": lambda y, dy: [torch.ops.aten._softmax_backward_data(dy, y, axis, to)],
        "cross_entropy": lambda x, labels: loss_and_gradient(x, labels, axis),
        "arg_reduce": lambda x: [x.argmax(axis) if name == "MAX" else x.argmin(axis)],
        "topk": lambda x: torch.topk(x, k, axis, largest, in_order),
        "softmax_topk": lambda x: torch.topk(torch.softmax(x, axis), k, axis),
        "transpose": lambda x: [x.permute(perm).contiguous()],
        "split": lambda x: torch.split_with_sizes_copy(x, sizes, axis),
        "concat": lambda *pieces: [torch.cat(pieces, axis)],
        "cast": lambda x: [x.to(to)],
    }
    return operations[case.op]


def median_microseconds(run: Callable[[], object], runs: int) -> float:
    marks = [torch.cuda.Event(enable_timing=True) for _ in range(runs + 1)]
    marks[0].record()
    for mark in marks[1:]:
        run()
        mark.record()
    torch.cuda.synchronize()
    return float(1e3 * statistics.median(start.elapsed_time(end) for start, end in pairwise(marks)))


def time_operation(case: Case, function: Operation) -> float:
    first = make_inputs(case, "cuda")
    count = count_sets(sum(tensor.nbytes for tensor in [*first, *function(*first)]))
    sets = [first, *(make_inputs(case, "cuda") for _ in range(count - 1))]
    estimate = median_microseconds(lambda: function(*first), 1)
    calls = count * (1 + int(min(2000 / estimate, 256)) // count)
    graph = torch.cuda.CUDAGraph()
    # Holding each set's result makes the allocator rotate the outputs too.
    results = {}
    with torch.cuda.graph(graph):
        for call in range(calls):
            results[call % count] = function(*sets[call % count])
    graph.replay()
    replays = int(min(max(30e3 / (estimate * calls), 3), 15))
    return median_microseconds(graph.replay, replays) / calls


def time_eager(case: Case) -> float:
    return time_operation(case, operation(case))


def time_compiled(case: Case) -> float:
    torch.compiler.reset()
    return time_operation(case, torch.compile(operation(case), dynamic=False, fullgraph=True))
