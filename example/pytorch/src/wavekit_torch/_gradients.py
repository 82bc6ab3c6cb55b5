"""The autograd formulas: for each operator, what it saves and the gradient of its first input."""

from collections.abc import Callable
from typing import Any

from torch import Tensor

from wavekit_torch import _operators as ops

Formula = Callable[..., Any]


def _gradient_of(operator: Any, needs: Formula) -> Callable[[Formula], Formula]:
    """The formula takes the first output's gradient, then what `needs(output, *inputs)` gave."""

    def register(formula: Formula) -> Formula:
        def setup_context(ctx: Any, inputs: tuple[Any, ...], output: Any) -> None:
            needed = needs(output, *inputs)
            ctx.input_count = len(inputs)
            ctx.others = [None if isinstance(each, Tensor) else each for each in needed]
            ctx.save_for_backward(*(each if isinstance(each, Tensor) else None for each in needed))

        def backward(ctx: Any, gradient: Any, *_of_indices: Any) -> tuple[Any, ...]:
            pairs = zip(ctx.saved_tensors, ctx.others, strict=True)
            needed = [other if tensor is None else tensor for tensor, other in pairs]
            return formula(gradient, *needed), *[None] * (ctx.input_count - 1)

        operator.register_autograd(backward, setup_context=setup_context)
        return formula

    return register


@_gradient_of(ops.softmax, lambda y, x, *options: (y, *options))
def _softmax(dy: Tensor, y: Tensor, *options: Any) -> Tensor:
    return ops.softmax_backward(y, dy, *options)


@_gradient_of(ops.cross_entropy, lambda loss, *inputs: inputs)
def _cross_entropy(dloss: Tensor, *inputs: Any) -> Tensor:
    return ops.cross_entropy_backward(dloss, *inputs)


@_gradient_of(ops.arg_reduce, lambda outputs, x, op, dims, keepdim: (x, outputs[0], op, dims))
@_gradient_of(ops.reduce, lambda y, x, op, dims, keepdim: (x, y, op, dims))
def _reduce(dy: Tensor, x: Tensor, y: Tensor, *options: Any) -> Tensor:
    return ops.reduce_backward(x, y, dy, *options)


def _topk_needs(outputs: ops.Pair, x: Tensor, k: int, dim: int, *others: Any) -> tuple[Any, ...]:
    *options, ids = others
    # Ids don't say where the winners were, so that takes a second search.
    indices = outputs[1] if ids is None else ops.topk(x.detach(), k, dim, *options, None)[1]
    return indices, dim, x.shape[dim] if x.dim() > 0 else 1


@_gradient_of(ops.topk, _topk_needs)
def _topk(dvalues: Tensor, *needed: Any) -> Tensor:
    return ops.topk_backward(dvalues, *needed)


@_gradient_of(ops.softmax_topk, lambda outputs, x, k, *options: (x, outputs[1], *options))
def _softmax_topk(dvalues: Tensor, x: Tensor, indices: Tensor, *options: Any) -> Tensor:
    return ops.softmax_topk_backward(x, indices, dvalues, *options)


@_gradient_of(ops.transpose, lambda y, x, perm: [[ops.axis_of(x, dim) for dim in perm]])
def _transpose(dy: Tensor, perm: list[int]) -> Tensor:
    return ops.transpose(dy, [perm.index(axis) for axis in range(len(perm))])


@_gradient_of(ops.split, lambda pieces, x, sizes, dim: [dim])
def _split(gradients: list[Tensor], dim: int) -> Tensor:
    return ops.concat(gradients, dim)


@_gradient_of(ops.concat, lambda y, pieces, dim: ([piece.shape[dim] for piece in pieces], dim))
def _concat(dy: Tensor, sizes: list[int], dim: int) -> Any:
    return ops.split(dy, sizes, dim)


@_gradient_of(ops.cast, lambda y, x, dtype, saturate: (x.dtype, saturate))
def _cast(dy: Tensor, *options: Any) -> Tensor:
    return ops.cast(dy, *options)
