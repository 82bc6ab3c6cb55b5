"""WaveKit's operations for PyTorch tensors, with autograd. docs/pytorch.md has the rules."""

from collections.abc import Sequence

import torch
from torch import Tensor

from wavekit_torch import _gradients  # noqa: F401 (importing it registers the formulas)
from wavekit_torch._native import BACKEND, DEVICE_TYPE, DTYPES, Error
from wavekit_torch._operators import REDUCTIONS

__all__ = [
    "BACKEND",
    "DEVICE_TYPE",
    "DTYPES",
    "REDUCTIONS",
    "Error",
    "arg_reduce",
    "cast",
    "concat",
    "cross_entropy",
    "cross_entropy_and_gradient",
    "log_softmax",
    "reduce",
    "softmax",
    "softmax_topk",
    "split",
    "topk",
    "transpose",
]

Dims = int | Sequence[int] | None

_ops = torch.ops.wavekit
# The integers that have no kernels of their own, and their ranges. They are computed as int64.
_NARROW = {torch.bool: (0, 1)} | {
    dtype: (torch.iinfo(dtype).min, torch.iinfo(dtype).max)
    for dtype in (torch.int8, torch.uint8, torch.int16, torch.uint16, torch.int32, torch.uint32)
}


def _listed(x: Tensor, dim: Dims) -> list[int]:
    if dim is None:
        return list(range(x.dim()))
    return [dim] if isinstance(dim, int) else list(dim)


def _widened(x: Tensor) -> Tensor:
    return cast(x, torch.int64) if x.dtype in _NARROW else x


def _narrowed(values: Tensor, dtype: torch.dtype) -> Tensor:
    # An empty row or an unused slot holds a limit of int64, which becomes the dtype's own.
    return cast(values.clamp(*_NARROW[dtype]), dtype) if dtype in _NARROW else values


def softmax(x: Tensor, dim: Dims = -1, *, scale: float = 1.0) -> Tensor:
    """softmax(scale * x), jointly over one or several dims."""
    return _ops.softmax(x, _listed(x, dim), scale, False)


def log_softmax(x: Tensor, dim: Dims = -1, *, scale: float = 1.0) -> Tensor:
    """log(softmax(scale * x)), jointly over one or several dims."""
    return _ops.softmax(x, _listed(x, dim), scale, True)


def cross_entropy(
    logits: Tensor,
    labels: Tensor,
    dim: int = -1,
    *,
    ignore_index: int = -100,
    label_smoothing: float = 0.0,
) -> Tensor:
    """One loss for each row, in float32 for 16-bit logits."""
    return _ops.cross_entropy(logits, _widened(labels), dim, ignore_index, label_smoothing)


def cross_entropy_and_gradient(
    logits: Tensor,
    labels: Tensor,
    dim: int = -1,
    *,
    ignore_index: int = -100,
    label_smoothing: float = 0.0,
) -> tuple[Tensor, Tensor]:
    """The losses and the gradient of their sum, from one read and outside autograd."""
    options = dim, ignore_index, label_smoothing
    loss, dlogits = _ops.cross_entropy_and_gradient(logits.detach(), _widened(labels), *options)
    return loss, dlogits


def reduce(x: Tensor, op: str, dim: Dims = None, keepdim: bool = False) -> Tensor:
    """One of REDUCTIONS. A dim of None reduces everything, and an empty list nothing."""
    y = _ops.reduce(_widened(x), op, _listed(x, dim), keepdim)
    return _narrowed(y, x.dtype) if op in ("min", "max") else y


def arg_reduce(
    x: Tensor, op: str, dim: Dims = None, keepdim: bool = False
) -> tuple[Tensor, Tensor]:
    """The "min", "max" or "amax" and its first position, row-major over the reduced dims."""
    values, indices = _ops.arg_reduce(_widened(x), op, _listed(x, dim), keepdim)
    return _narrowed(values, x.dtype), indices


def topk(
    x: Tensor,
    k: int,
    dim: int = -1,
    largest: bool = True,
    sorted: bool = True,
    *,
    row_lengths: Tensor | None = None,
    ids: Tensor | None = None,
) -> tuple[Tensor, Tensor]:
    """The k best values and their positions, or their entries of `ids`, which is shaped like x.

    With `row_lengths` (int32), only that prefix of each row counts, and unused slots get -1.
    """
    values, indices = _ops.topk(_widened(x), k, dim, largest, sorted, row_lengths, ids)
    return _narrowed(values, x.dtype), indices


def softmax_topk(
    x: Tensor,
    k: int,
    dim: int = -1,
    *,
    scale: float = 1.0,
    renormalize: bool = False,
    log: bool = False,
    row_lengths: Tensor | None = None,
) -> tuple[Tensor, Tensor]:
    """The k largest of softmax(scale * x) and their positions. Renormalized, they sum to 1."""
    values, indices = _ops.softmax_topk(x, k, dim, scale, renormalize, log, row_lengths)
    return values, indices


def transpose(x: Tensor, perm: Sequence[int] | None = None) -> Tensor:
    """A contiguous copy of x.permute(perm). By default the dims are reversed."""
    return _ops.transpose(x, list(reversed(range(x.dim())) if perm is None else perm))


def split(x: Tensor, sizes: Sequence[int], dim: int = 0) -> list[Tensor]:
    """Contiguous copies of consecutive parts of x."""
    return list(_ops.split(x, list(sizes), dim))


def concat(pieces: Sequence[Tensor], dim: int = 0) -> Tensor:
    """Joins tensors of one dtype."""
    if len(pieces) == 0:
        raise Error("a concat needs at least one piece")
    return _ops.concat(list(pieces), dim)


def cast(x: Tensor, dtype: torch.dtype, *, saturate: bool = True) -> Tensor:
    """A contiguous copy, rounded once. `saturate` is for overflow into the 8-bit floats."""
    return _ops.cast(x, dtype, saturate)
