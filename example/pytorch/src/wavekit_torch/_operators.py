"""Defines torch.ops.wavekit.

Each function allocates its outputs and hands them to `run`. With a `run` that does nothing, the
same function is the fake kernel from which torch.compile learns the outputs' shapes.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch import Tensor

from wavekit_torch._native import Error, call

Run = Callable[..., None]
Pair = tuple[Tensor, Tensor]

# In the order of wavekit::ReduceTensorOp.
REDUCTIONS = ("add", "mul", "min", "max", "amax", "avg", "norm1", "norm2")


def _operator(schema: str) -> Callable[[Callable[..., Any]], Any]:
    def define(function: Callable[..., Any]) -> Any:
        def kernel(*arguments: Any) -> Any:
            return function(call, *arguments)

        name = f"wavekit::{function.__name__}"
        operator = torch.library.custom_op(name, kernel, mutates_args=(), schema=schema)
        operator.register_fake(partial(function, lambda *arguments: None))
        return operator

    return define


def axis_of(x: Tensor, dim: int) -> int:
    count = max(x.dim(), 1)
    if not -count <= dim < count:
        raise Error(f"dim {dim} is outside the range {-count} to {count - 1}")
    return dim % count


def _resized(x: Tensor, axis: int, length: int) -> Tensor:
    return x.new_empty([length if i == axis else old for i, old in enumerate(x.shape)])


def _reduced_shape(x: Tensor, dims: list[int], keepdim: bool) -> list[int]:
    axes = {axis_of(x, dim) for dim in dims}
    return [1 if i in axes else n for i, n in enumerate(x.shape) if keepdim or i not in axes]


def _selection(x: Tensor, k: int, axis: int) -> Pair:
    if k < 0 or (x.dim() == 0 and k != 1):
        raise Error(f"k = {k} is negative, or isn't 1 for a tensor of rank 0")
    values = _resized(x, axis, k)
    return values, torch.empty_like(values, dtype=torch.int64)


def _reduction_code(op: str) -> int:
    if op not in REDUCTIONS:
        raise Error(f"the reduction '{op}' is not one of {', '.join(REDUCTIONS)}")
    return REDUCTIONS.index(op)


def _optional(tensor: Tensor | None) -> list[Tensor]:
    return [] if tensor is None else [tensor]


@_operator("(Tensor x, int[] dims, float scale, bool log) -> Tensor")
def softmax(run: Run, x: Tensor, *options: Any) -> Tensor:
    y = torch.empty_like(x)
    run("softmax", x, y, *options)
    return y


@_operator("(Tensor y, Tensor dy, int[] dims, float scale, bool log) -> Tensor")
def softmax_backward(run: Run, y: Tensor, dy: Tensor, *options: Any) -> Tensor:
    dx = torch.empty_like(y)
    run("softmax_backward", y, dy, dx, *options)
    return dx


_LOSS = "Tensor logits, Tensor labels, int dim, int ignore_index, float label_smoothing"


def _loss(
    run: Run, dlogits: Tensor | None, logits: Tensor, labels: Tensor, dim: int, *options: Any
) -> Tensor:
    dtype = torch.float64 if logits.dtype == torch.float64 else torch.float32
    loss = logits.new_empty(_reduced_shape(logits, [dim], keepdim=False), dtype=dtype)
    run("cross_entropy", logits, labels, loss, _optional(dlogits), dim, *options)
    return loss


@_operator(f"({_LOSS}) -> Tensor")
def cross_entropy(run: Run, *arguments: Any) -> Tensor:
    return _loss(run, None, *arguments)


@_operator(f"({_LOSS}) -> (Tensor, Tensor)")
def cross_entropy_and_gradient(run: Run, logits: Tensor, *others: Any) -> Pair:
    dlogits = torch.empty_like(logits)
    return _loss(run, dlogits, logits, *others), dlogits


@_operator(f"(Tensor dloss, {_LOSS}) -> Tensor")
def cross_entropy_backward(
    run: Run, dloss: Tensor, logits: Tensor, labels: Tensor, dim: int, ignored: int, *options: Any
) -> Tensor:
    # In float16, a small gradient would underflow before a loss scale in dloss could lift it.
    widens = logits.dtype == torch.float16
    dlogits = logits.float() if widens else torch.empty_like(logits)
    _loss(run, dlogits, dlogits if widens else logits, labels, dim, ignored, *options)
    rows = _reduced_shape(logits, [dim], keepdim=True)
    # An ignored row's gradient is 0 even if its dloss is infinite or NaN.
    weights = dloss.reshape(rows).masked_fill(labels.reshape(rows) == ignored, 0)
    return dlogits.mul_(weights).to(logits.dtype)


@_operator("(Tensor x, str op, int[] dims, bool keepdim) -> Tensor")
def reduce(run: Run, x: Tensor, op: str, dims: list[int], keepdim: bool) -> Tensor:
    y = x.new_empty(_reduced_shape(x, dims, keepdim))
    run("reduce", x, y, [], _reduction_code(op), dims)
    return y


@_operator("(Tensor x, str op, int[] dims, bool keepdim) -> (Tensor, Tensor)")
def arg_reduce(run: Run, x: Tensor, op: str, dims: list[int], keepdim: bool) -> Pair:
    y = x.new_empty(_reduced_shape(x, dims, keepdim))
    indices = torch.empty_like(y, dtype=torch.int64)
    run("reduce", x, y, [indices], _reduction_code(op), dims)
    return y, indices


@_operator("(Tensor x, Tensor y, Tensor dy, str op, int[] dims) -> Tensor")
def reduce_backward(run: Run, x: Tensor, y: Tensor, dy: Tensor, op: str, dims: list[int]) -> Tensor:
    dx = torch.empty_like(x)
    run("reduce_backward", x, y, dy, dx, _reduction_code(op), dims)
    return dx


@_operator(
    "(Tensor x, SymInt k, int dim, bool largest, bool sorted, Tensor? row_lengths, Tensor? ids)"
    " -> (Tensor, Tensor)"
)
def topk(
    run: Run,
    x: Tensor,
    k: int,
    dim: int,
    largest: bool,
    in_order: bool,
    row_lengths: Tensor | None,
    ids: Tensor | None,
) -> Pair:
    axis = axis_of(x, dim)
    outputs = _selection(x, k, axis)
    run("topk", x, _optional(ids), *outputs, axis, largest, in_order, _optional(row_lengths))
    return outputs


@_operator("(Tensor dvalues, Tensor indices, int dim, SymInt length) -> Tensor")
def topk_backward(run: Run, dvalues: Tensor, indices: Tensor, dim: int, length: int) -> Tensor:
    axis = axis_of(dvalues, dim)
    dx = _resized(dvalues, axis, length)
    run("topk_backward", dvalues, indices, dx, axis)
    return dx


_ROUTING = "int dim, float scale, bool renormalize, bool log, Tensor? row_lengths"


@_operator(f"(Tensor x, SymInt k, {_ROUTING}) -> (Tensor, Tensor)")
def softmax_topk(run: Run, x: Tensor, k: int, dim: int, *others: Any) -> Pair:
    *options, row_lengths = others
    axis = axis_of(x, dim)
    outputs = _selection(x, k, axis)
    run("softmax_topk", x, *outputs, axis, *options, _optional(row_lengths))
    return outputs


@_operator(f"(Tensor x, Tensor indices, Tensor dvalues, {_ROUTING}) -> Tensor")
def softmax_topk_backward(
    run: Run, x: Tensor, indices: Tensor, dvalues: Tensor, dim: int, *others: Any
) -> Tensor:
    *options, row_lengths = others
    dx = torch.empty_like(x)
    tensors = x, indices, dvalues, dx
    run("softmax_topk_backward", *tensors, axis_of(x, dim), *options, _optional(row_lengths))
    return dx


@_operator("(Tensor x, int[] perm) -> Tensor")
def transpose(run: Run, x: Tensor, perm: list[int]) -> Tensor:
    if sorted(axis_of(x, dim) for dim in perm) != list(range(x.dim())):
        raise Error(f"{perm} is not a permutation of {x.dim()} dims")
    y = x.new_empty([x.shape[dim] for dim in perm])
    run("transpose", x, y, perm)
    return y


@_operator("(Tensor x, SymInt[] sizes, int dim) -> Tensor[]")
def split(run: Run, x: Tensor, sizes: list[int], dim: int) -> list[Tensor]:
    axis = axis_of(x, dim)
    if x.dim() == 0 or not sizes or any(size < 0 for size in sizes):
        raise Error(f"a tensor of shape {list(x.shape)} can't be split into sizes {sizes}")
    pieces = [_resized(x, axis, size) for size in sizes]
    run("split", x, pieces, axis)
    return pieces


@_operator("(Tensor[] pieces, int dim) -> Tensor")
def concat(run: Run, pieces: list[Tensor], dim: int) -> Tensor:
    if len({(piece.dtype, piece.dim()) for piece in pieces}) != 1 or pieces[0].dim() == 0:
        raise Error("the pieces of a concat must have one dtype and one rank, of 1 or more")
    axis = axis_of(pieces[0], dim)
    y = _resized(pieces[0], axis, sum(piece.shape[axis] for piece in pieces))
    run("concat", pieces, y, axis)
    return y


@_operator("(Tensor x, ScalarType dtype, bool saturate) -> Tensor")
def cast(run: Run, x: Tensor, dtype: torch.dtype, saturate: bool) -> Tensor:
    y = x.new_empty(x.shape, dtype=dtype)
    run("cast", x, y, saturate)
    return y
