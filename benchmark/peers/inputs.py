"""A case's input tensors, with the distributions of harness/fill.cpp."""

import math

import torch

from cases import ELEMENT_BYTES, Case

ROTATION_BYTES = 256e6
MAX_SETS = 32
DTYPES = {
    "f64": torch.float64,
    "f32": torch.float32,
    "f16": torch.float16,
    "bf16": torch.bfloat16,
    "f8e4m3": torch.float8_e4m3fn,
    "f8e5m2": torch.float8_e5m2,
    "u8": torch.uint8,
    "i8": torch.int8,
    "i16": torch.int16,
    "i32": torch.int32,
    "i64": torch.int64,
}


def values(case: Case, lengths: list[int], device: str) -> torch.Tensor:
    axis = case.axes[-1]
    normal, uniform = torch.randn(lengths, device=device), torch.rand(lengths, device=device)
    match case.data:
        case "normal":
            return normal
        case "uniform":
            return uniform
        case "narrow":
            return 1 + uniform / 1024
        case "ties":
            return (uniform * 8).floor() / 8
        case "ascending" | "descending":
            return normal.sort(axis, descending=case.data == "descending").values
        case "constant":
            return torch.ones_like(normal)
        case "periodic":
            return normal.index_select(axis, torch.arange(lengths[axis], device=device) % 1024)
        case "masked":
            return normal.masked_fill(uniform > 0.001, -math.inf)
    raise ValueError(f"no kind of data is called {case.data}")


def make_tensor(case: Case, lengths: list[int], device: str) -> torch.Tensor:
    dtype, offset = DTYPES[case.dtype], int(case.text("offset", "0"))
    data = values(case, lengths, device)
    if not dtype.is_floating_point:
        data *= 2 ** (8 * ELEMENT_BYTES[case.dtype] - 4)
    storage = torch.empty(offset + math.prod(lengths), dtype=dtype, device=device)
    return storage[offset:].view(lengths).copy_(data)


def output_dtype(case: Case) -> torch.dtype:
    return DTYPES[case.text("to", case.dtype)]


def make_inputs(case: Case, device: str) -> list[torch.Tensor]:
    lengths, axis = case.lengths, case.axes[0]
    before, after = lengths[:axis], lengths[axis + 1 :]
    if case.op == "concat":
        return [make_tensor(case, [*before, size, *after], device) for size in case.piece_sizes]
    inputs = [make_tensor(case, lengths, device)]
    if case.op == "softmax_backward":
        inputs.append(make_tensor(case, lengths, device))
    if case.op == "cross_entropy":
        inputs.append(torch.randint(lengths[axis], before + after, device=device))
    return inputs


def count_sets(bytes_moved: int) -> int:
    """How many copies of a case's tensors to rotate over, so that they leave the cache."""
    return min(MAX_SETS, math.ceil(ROTATION_BYTES / bytes_moved))
