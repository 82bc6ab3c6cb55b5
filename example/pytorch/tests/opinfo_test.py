"""PyTorch's OpInfo samples, against PyTorch's own results in float64."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import pytest
import torch
import wavekit_torch as wk
from torch import Tensor
from torch.testing._internal.common_methods_invocations import op_db
from torch.utils._pytree import tree_leaves, tree_map_only

FLOATS = [torch.float64, torch.float32, torch.float16, torch.bfloat16]
INTEGERS = [torch.int64, torch.int32, torch.int16, torch.int8, torch.uint8, torch.bool]
NORMS = {1: "norm1", 2: "norm2", math.inf: "amax"}


def converted(x: Tensor, dtype: torch.dtype | None) -> Tensor:
    return x if dtype is None else wk.cast(x, dtype)


def reduction(
    op: str, x: Tensor, dim: Any = None, keepdim: bool = False, dtype: Any = None
) -> Tensor:
    # To PyTorch, an empty list means every dim.
    return converted(wk.reduce(converted(x, dtype), op, None if dim == () else dim, keepdim), dtype)


def swap(x: Tensor, first: int, second: int) -> Tensor:
    perm = list(range(x.dim()))
    if perm:
        perm[first], perm[second] = perm[second], perm[first]
    return wk.transpose(x, perm)


def split(x: Tensor, sizes: Any, dim: int = 0) -> list[Tensor]:
    if isinstance(sizes, int):
        sizes = [len(part) for part in torch.arange(x.shape[dim]).split(sizes)]
    return wk.split(x, sizes, dim)


def cat(pieces: list[Tensor], dim: int = 0) -> Tensor:
    # PyTorch ignores a piece of shape [0], whatever the others' rank.
    return wk.concat([piece for piece in pieces if piece.shape != (0,)] or pieces, dim)


def cast_to(dtype: torch.dtype, x: Tensor, memory_format: Any = None) -> Tensor:
    return wk.cast(x, dtype)


def to(x: Tensor, *arguments: Any, memory_format: Any = None) -> Tensor:
    target = next((each for each in arguments if isinstance(each, torch.dtype | Tensor)), x)
    return wk.cast(x, target if isinstance(target, torch.dtype) else target.dtype)


# By OpInfo's names, with PyTorch's parameters.
FOR_FLOATS: dict[str, Callable[..., Any]] = {
    "softmax": wk.softmax,
    "softmax.with_dtype": lambda x, dim, dtype: wk.softmax(wk.cast(x, dtype), dim),
    "log_softmax": wk.log_softmax,
    "log_softmax.with_dtype": lambda x, dim, dtype: wk.log_softmax(wk.cast(x, dtype), dim),
    "mean": partial(reduction, "avg"),
    "linalg.vector_norm": lambda x, ord=2, **options: reduction(NORMS[ord], x, **options),
}
CASTS = {
    "double": torch.float64,
    "float": torch.float32,
    "half": torch.float16,
    "bfloat16": torch.bfloat16,
    "long": torch.int64,
    "int": torch.int32,
    "short": torch.int16,
    "char": torch.int8,
    "byte": torch.uint8,
    "bool": torch.bool,
}
FOR_ALL: dict[str, Callable[..., Any]] = {
    "sum": partial(reduction, "add"),
    "prod": partial(reduction, "mul"),
    "amin": partial(reduction, "min"),
    "amax": partial(reduction, "max"),
    "argmin": lambda x, **options: wk.arg_reduce(x, "min", **options)[1],
    "argmax": lambda x, **options: wk.arg_reduce(x, "max", **options)[1],
    "min.reduction_with_dim": lambda x, *options: wk.arg_reduce(x, "min", *options),
    "max.reduction_with_dim": lambda x, *options: wk.arg_reduce(x, "max", *options),
    "topk": wk.topk,
    "permute": wk.transpose,
    "transpose": swap,
    "split": split,
    "split.list_args": split,
    "split_with_sizes": split,
    "cat": cat,
    "to": to,
    **{name: partial(cast_to, dtype) for name, dtype in CASTS.items()},
}
OURS = FOR_FLOATS | FOR_ALL
INFOS = {info.full_name: info for info in op_db}


def stable_topk(x: Tensor, k: int, dim: int = -1, largest: bool = True, _: bool = True) -> Any:
    """torch.topk breaks ties arbitrarily."""
    ordered = x.sort(dim=dim, descending=largest, stable=True)
    return [each.narrow(dim, 0, k) if x.dim() > 0 else each for each in ordered]


def reference(name: str, x: Any, *arguments: Any, **options: Any) -> Any:
    if name in CASTS and x.is_floating_point() and CASTS[name] == torch.uint8:
        x = x.clamp(min=0)  # PyTorch leaves this conversion undefined, and WaveKit saturates.
    return (stable_topk if name == "topk" else INFOS[name].op)(x, *arguments, **options)


def samples(name: str, dtype: torch.dtype) -> Iterator[Any]:
    wants_gradient = dtype in (torch.float64, torch.float32)
    for sample in INFOS[name].sample_inputs(wk.DEVICE_TYPE, dtype, requires_grad=wants_gradient):
        if sample.kwargs.get("ord", 2) in NORMS:
            yield sample
            yield sample.noncontiguous()


def widened(tensor: Tensor) -> Tensor:
    return tensor.double() if tensor.is_floating_point() else tensor


def assert_close(ours: Tensor, exact: Tensor, tolerance: float) -> None:
    rounded = exact.to(ours.device, ours.dtype)
    torch.testing.assert_close(ours, rounded, rtol=tolerance, atol=tolerance, equal_nan=True)


def check(name: str, sample: Any, dtype: torch.dtype) -> None:
    def run(function: Callable[..., Any], x: Any) -> list[Tensor]:
        return list(tree_leaves(function(x, *sample.args, **sample.kwargs)))

    actual = run(OURS[name], sample.input)
    native = run(partial(reference, name), sample.input)
    assert [(t.dtype, t.shape) for t in actual] == [(t.dtype, t.shape) for t in native]
    computes = name in FOR_FLOATS or name in ("sum", "prod")
    exact = native
    if computes:
        exact = run(partial(reference, name), tree_map_only(Tensor, widened, sample.input))
    # A 16-bit result is rounded once. Wider ones have the error of a short sum.
    units = {torch.float64: 64, torch.float32: 64, torch.float16: 1, torch.bfloat16: 1}
    for ours, theirs in zip(actual, exact, strict=True):
        inexact = computes and ours.is_floating_point()
        assert_close(ours, theirs, inexact and units[ours.dtype] * torch.finfo(ours.dtype).eps)

    if exact[0].requires_grad:
        assert actual[0].requires_grad
        inputs = tree_leaves(sample.input)
        weights = [torch.randn_like(t, device="cpu") for t in actual if t.requires_grad]
        gradients = []
        for outputs in (actual, exact):
            pairs = zip([t for t in outputs if t.requires_grad], weights, strict=True)
            total = sum((output * weight.to(output)).sum() for output, weight in pairs)
            gradients.append(torch.autograd.grad(total, inputs, materialize_grads=True))
        coarsest = max(torch.finfo(each).eps for each in (dtype, actual[0].dtype))
        for ours, theirs in zip(*gradients, strict=True):
            assert_close(ours, theirs, 64 * coarsest if computes else 0)


CASES = [
    (name, dtype)
    for name in OURS
    for dtype in FLOATS + (INTEGERS if name in FOR_ALL else [])
    if INFOS[name].supports_dtype(dtype, wk.DEVICE_TYPE)
]


@pytest.mark.parametrize(("name", "dtype"), CASES, ids=str)
def test_samples(name: str, dtype: torch.dtype, record_property: Any) -> None:
    torch.manual_seed(0)
    count = 0
    for count, sample in enumerate(samples(name, dtype), 1):
        try:
            check(name, sample, dtype)
        except Exception as error:
            raise AssertionError(f"sample {count}, {sample.summary()}: {error}") from error
    assert count > 0
    record_property("samples", count)
