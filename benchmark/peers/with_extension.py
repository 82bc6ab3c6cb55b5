"""WaveKit itself, through the PyTorch operators of example/pytorch, timed as PyTorch is."""

import torch
import wavekit_torch as wk

from cases import Case
from peers.inputs import output_dtype
from peers.with_torch import Operation, time_operation


def operation(case: Case) -> Operation:
    axes, axis, name = case.axes, case.axes[0], case.text("fn").lower()
    backward = torch.ops.wavekit.softmax_backward
    operations: dict[str, Operation] = {
        "softmax": lambda x: [wk.softmax(x, axes)],
        "log_softmax": lambda x: [wk.log_softmax(x, axes)],
        "softmax_backward": lambda y, dy: [backward(y, dy, axes, 1.0, False)],
        "cross_entropy": lambda x, labels: wk.cross_entropy_and_gradient(x, labels, axis),
        "reduce": lambda x: [wk.reduce(x, name, axes)],
        "arg_reduce": lambda x: wk.arg_reduce(x, name, axes),
        "topk": lambda x: wk.topk(x, case.k, axis, case.flag("largest"), case.flag("sorted")),
        "softmax_topk": lambda x: wk.softmax_topk(x, case.k, axis),
        "transpose": lambda x: [wk.transpose(x, case.integers("perm"))],
        "split": lambda x: wk.split(x, case.piece_sizes, axis),
        "concat": lambda *pieces: [wk.concat(pieces, axis)],
        "cast": lambda x: [wk.cast(x, output_dtype(case))],
    }
    return operations[case.op]


def time_extension(case: Case) -> float:
    return time_operation(case, operation(case))
