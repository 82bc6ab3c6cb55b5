"""ONNX's generated node cases."""

import warnings
from typing import Any

import onnx
import pytest
import torch
import wavekit_torch as wk
from onnx.backend.test.case.node import collect_testcases
from torch import Tensor

REDUCTIONS = {
    "ReduceSum": "add",
    "ReduceProd": "mul",
    "ReduceMin": "min",
    "ReduceMax": "max",
    "ReduceMean": "avg",
    "ReduceL1": "norm1",
    "ReduceL2": "norm2",
}
OTHERS = "Softmax LogSoftmax TopK ArgMax ArgMin Transpose Split Concat Cast".split()
# NumPy and PyTorch name the types alike.
DTYPES = {str(dtype).removeprefix("torch."): dtype for dtype in wk.DTYPES}


def node_cases() -> list[Any]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Other operators' generators overflow on purpose.
        cases = collect_testcases(None)
    return [
        case
        for case in cases
        if len(case.model.graph.node) == 1
        and case.model.graph.node[0].op_type in [*REDUCTIONS, *OTHERS]
    ]


def to_tensor(value: Any) -> Tensor:
    array = onnx.numpy_helper.to_array(value) if isinstance(value, onnx.TensorProto) else value
    if array.dtype.name not in DTYPES:
        pytest.skip(f"WaveKit has no element type for {array.dtype.name}")
    data = torch.tensor(list(array.tobytes()), dtype=torch.uint8, device=wk.DEVICE_TYPE)
    return data.view(DTYPES[array.dtype.name]).reshape(array.shape)


def arg_reduce(x: Tensor, op: str, attributes: dict[str, Any]) -> Tensor:
    axis, keepdim = attributes.get("axis", 0), bool(attributes.get("keepdims", 1))
    if not attributes.get("select_last_index"):
        return wk.arg_reduce(x, op, axis, keepdim)[1]
    # WaveKit's ties go to the first position, which in the mirror image is the last.
    return x.shape[axis] - 1 - wk.arg_reduce(x.flip(axis), op, axis, keepdim)[1]


def run_node(node: Any, inputs: list[Tensor], output_dtype: torch.dtype) -> list[Tensor]:
    attributes = {each.name: onnx.helper.get_attribute_value(each) for each in node.attribute}
    x = inputs[0]
    match node.op_type:
        case "Softmax":
            return [wk.softmax(x, attributes.get("axis", -1))]
        case "LogSoftmax":
            return [wk.log_softmax(x, attributes.get("axis", -1))]
        case "TopK":
            flags = (bool(attributes.get(flag, 1)) for flag in ("largest", "sorted"))
            return list(wk.topk(x, inputs[1].item(), attributes.get("axis", -1), *flags))
        case "ArgMax" | "ArgMin":
            return [arg_reduce(x, node.op_type.removeprefix("Arg").lower(), attributes)]
        case "Transpose":
            return [wk.transpose(x, attributes.get("perm"))]
        case "Split":
            axis = attributes.get("axis", 0)
            even = [len(part) for part in torch.arange(x.shape[axis]).chunk(len(node.output))]
            return wk.split(x, inputs[1].tolist() if len(inputs) > 1 else even, axis)
        case "Concat":
            return [wk.concat(inputs, attributes["axis"])]
        case "Cast":
            return [wk.cast(x, output_dtype, saturate=bool(attributes.get("saturate", 1)))]
    axes = inputs[1].tolist() if len(inputs) > 1 else []
    dims = axes if axes or attributes.get("noop_with_empty_axes") else None
    return [wk.reduce(x, REDUCTIONS[node.op_type], dims, bool(attributes.get("keepdims", 1)))]


@pytest.mark.parametrize("case", node_cases(), ids=lambda case: case.name)
def test_node(case: Any, request: pytest.FixtureRequest) -> None:
    node = case.model.graph.node[0]
    computes = node.op_type in ("Softmax", "LogSoftmax", *REDUCTIONS)
    tolerances = {"rtol": 1e-5, "atol": case.atol} if computes else {"rtol": 0, "atol": 0}
    if "small_log_probability" in case.name:
        reason = "log_softmax's error near 0 is absolute, and these cases ask for a relative one"
        request.applymarker(pytest.mark.xfail(reason=reason, raises=AssertionError))
    for inputs, outputs in case.data_sets:
        expected = [to_tensor(output) for output in outputs]
        actual = run_node(node, [to_tensor(each) for each in inputs], expected[0].dtype)
        for ours, theirs in zip(actual, expected, strict=True):
            assert ours.dtype == theirs.dtype
            wide = torch.float64 if ours.is_floating_point() else ours.dtype
            pair = ours.cpu().to(wide), theirs.cpu().to(wide)
            torch.testing.assert_close(*pair, equal_nan=True, **tolerances)
