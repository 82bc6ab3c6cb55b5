"""A call of each operation, with an equivalent in plain PyTorch."""

from collections.abc import Callable
from typing import Any, NamedTuple

import torch
import wavekit_torch as wk
from torch import Tensor
from torch.nn import functional
from torch.utils._pytree import tree_leaves


class Call(NamedTuple):
    ours: Callable[[Tensor], Any]
    theirs: Callable[[Tensor], Any]


def random(*shape: int, dtype: torch.dtype = torch.float32, seed: int = 0) -> Tensor:
    values = torch.randn(shape, generator=torch.Generator().manual_seed(seed), dtype=torch.float64)
    return values.to(wk.DEVICE_TYPE, dtype)


def positions(x: Tensor, *shape: int) -> Tensor:
    return torch.arange(torch.Size(shape).numel(), device=x.device).view(shape)


def labels(x: Tensor) -> Tensor:
    return positions(x, x.shape[0], x.shape[2]) % x.shape[1]


def ids(x: Tensor) -> Tensor:
    return 1000 - positions(x, *x.shape)


def lengths(x: Tensor) -> Tensor:
    return (positions(x, *x.shape[:2]) % 4 + 3).int()


def masked(x: Tensor) -> Tensor:
    return x.masked_fill(positions(x, x.shape[2]) >= lengths(x)[..., None], -torch.inf)


def best_ids(x: Tensor) -> tuple[Tensor, Tensor]:
    values, indices = x.topk(3)
    return values, ids(x).gather(2, indices)


def renormalized_logs(x: Tensor) -> tuple[Tensor, Tensor]:
    values, indices = masked(x).topk(2)
    return values.log_softmax(2), indices


def reduction(op: str, theirs: Callable[..., Tensor]) -> Call:
    return Call(lambda x: wk.reduce(x, op, (0, -1)), lambda x: theirs(x, dim=(0, 2)))


# For a tensor of at least 2 x 5 x 7.
CALLS = {
    "softmax": Call(lambda x: wk.softmax(x, 1, scale=0.5), lambda x: (x / 2).softmax(1)),
    "log_softmax": Call(
        lambda x: wk.log_softmax(x, (0, 2)), lambda x: x - x.logsumexp((0, 2), keepdim=True)
    ),
    "cross_entropy": Call(
        lambda x: wk.cross_entropy(x, labels(x), 1, ignore_index=2, label_smoothing=0.1),
        lambda x: functional.cross_entropy(
            x, labels(x), ignore_index=2, label_smoothing=0.1, reduction="none"
        ),
    ),
    "add": reduction("add", torch.sum),
    "avg": reduction("avg", torch.mean),
    "min": reduction("min", torch.amin),
    "max": reduction("max", torch.amax),
    "amax": reduction("amax", lambda x, dim: x.abs().amax(dim)),
    "norm1": reduction("norm1", lambda x, dim: x.abs().sum(dim)),
    "norm2": reduction("norm2", torch.linalg.vector_norm),
    "mul": Call(lambda x: wk.reduce(x, "mul", 1, True), lambda x: x.prod(1, True)),
    "arg_reduce": Call(lambda x: wk.arg_reduce(x, "min", 2), lambda x: x.min(2)),
    "topk": Call(lambda x: wk.topk(x, 2, 1, largest=False), lambda x: x.topk(2, 1, largest=False)),
    "topk_ids": Call(lambda x: wk.topk(x, 3, ids=ids(x)), best_ids),
    "topk_lengths": Call(
        lambda x: wk.topk(x, 3, row_lengths=lengths(x)), lambda x: masked(x).topk(3)
    ),
    "softmax_topk": Call(
        lambda x: wk.softmax_topk(x, 3, scale=2), lambda x: (2 * x).softmax(2).topk(3)
    ),
    "softmax_topk_options": Call(
        lambda x: wk.softmax_topk(x, 2, renormalize=True, log=True, row_lengths=lengths(x)),
        renormalized_logs,
    ),
    "transpose": Call(lambda x: wk.transpose(x, [1, -1, 0]), lambda x: x.permute(1, 2, 0)),
    "split": Call(
        lambda x: wk.split(x, [2, 0, x.shape[1] - 2], 1),
        lambda x: x.split([2, 0, x.shape[1] - 2], 1),
    ),
    "concat": Call(
        lambda x: wk.concat([x, x[..., 1:4] * 2], -1), lambda x: torch.cat([x, x[..., 1:4] * 2], 2)
    ),
    "cast": Call(lambda x: wk.cast(x, torch.float64), lambda x: x.double()),
}


def every_call(x: Tensor) -> list[Tensor]:
    return list(tree_leaves([call.ours(x) for call in CALLS.values()]))


def with_gradient(function: Callable[[Tensor], Any], x: Tensor) -> list[Tensor]:
    """The outputs, and then the gradient of a fixed weighted sum of them."""
    x = x.detach().requires_grad_()
    outputs = tree_leaves(function(x))
    real = [output for output in outputs if output.is_floating_point()]
    weights = [(positions(x, *output.shape) % 7 - 3).to(output.dtype) / 4 for output in real]
    return [*(output.detach() for output in outputs), *torch.autograd.grad(real, x, weights)]
