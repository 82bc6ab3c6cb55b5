"""Values, gradients and refusals."""

import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import pytest
import torch
import wavekit_torch as wk
from calls import CALLS, labels, random, with_gradient
from torch.testing import assert_close

TOLERANCES = {torch.float64: 1e-12, torch.float32: 1e-5, torch.float16: 4e-3, torch.bfloat16: 3e-2}


@pytest.mark.parametrize("dtype", TOLERANCES, ids=str)
@pytest.mark.parametrize("name", CALLS)
def test_values_and_gradients(name: str, dtype: torch.dtype) -> None:
    # Distinct in every dtype, so that there are no ties; neither contiguous nor aligned.
    ranks = random(211).argsort().view(-1)[1:].view(7, 5, 6).permute(2, 1, 0)
    storage = torch.empty(211, dtype=dtype, device=wk.DEVICE_TYPE)
    x = storage[1:].view(7, 5, 6).permute(2, 1, 0).copy_((ranks - 100.5) / 64)
    actual = with_gradient(CALLS[name].ours, x)
    expected = with_gradient(CALLS[name].theirs, x.double())
    tolerance = TOLERANCES[dtype]
    assert_close(actual, expected, rtol=tolerance, atol=tolerance, check_dtype=False)


def test_loss_and_gradient_in_one_call() -> None:
    x = random(3, 5, 7).requires_grad_()
    loss, dlogits = wk.cross_entropy_and_gradient(x, labels(x).int(), 1)
    expected = torch.nn.functional.cross_entropy(x, labels(x), reduction="none")
    assert_close([loss, dlogits], [expected, *torch.autograd.grad(expected.sum(), x)])
    assert not loss.requires_grad


def test_a_loss_scale_keeps_small_gradients_and_spares_ignored_rows() -> None:
    x = torch.tensor([[18, 0, 1, 2], [0, 1, 2, 3]], dtype=torch.float16, device=wk.DEVICE_TYPE)
    classes = x.new_tensor([1, -100], dtype=torch.int64)
    dloss = x.new_tensor([2**15, torch.inf], dtype=torch.float32)
    (actual,) = torch.autograd.grad(wk.cross_entropy(x.requires_grad_(), classes), x, dloss)
    loss = torch.nn.functional.cross_entropy(x.double(), classes, reduction="none")
    assert_close(actual, torch.autograd.grad(loss, x, dloss.double())[0], rtol=1e-3, atol=0)


@pytest.mark.parametrize("source", wk.DTYPES, ids=str)
def test_every_pair_of_types_casts(source: torch.dtype) -> None:
    values = torch.tensor([[0, 1, 2], [3, 6, 96]])
    x = values.to(source).to(wk.DEVICE_TYPE).t()
    for target in wk.DTYPES:
        y = wk.cast(x, target)
        assert y.dtype == target
        assert y.cpu().double().equal(values.to(source).double().to(target).double().t()), target


def test_casts_round_once_and_saturate() -> None:
    def cast(value: float, source: torch.dtype, target: torch.dtype) -> Any:
        return wk.cast(torch.tensor(value, dtype=source, device=wk.DEVICE_TYPE), target).item()

    assert cast(63343.99805, torch.float64, torch.float16) == 63328
    assert cast(2**24 + 2**16 + 1, torch.int32, torch.bfloat16) == 2**24 + 2**17
    assert cast(300, torch.float16, torch.int8) == 127
    assert cast(300, torch.int16, torch.int8) == 44


def test_narrow_integers_keep_their_own_limits() -> None:
    x = torch.tensor([[5, -7, 9]], dtype=torch.int8, device=wk.DEVICE_TYPE)
    assert wk.reduce(x[:, :0], "min", 1).tolist() == [127]
    values, indices = wk.topk(x, 3, row_lengths=x.new_tensor([2], dtype=torch.int32))
    assert (values.tolist(), indices.tolist()) == ([[5, -7, -128]], [[0, 1, -1]])


def test_threads_have_their_own_scratch() -> None:
    rows = [random(100_000, seed=seed) for seed in range(8)]
    with ThreadPoolExecutor(4) as pool:
        actual = list(pool.map(partial(with_gradient, lambda x: wk.reduce(x, "max")), rows))
    assert_close(actual, [with_gradient(torch.amax, row) for row in rows])


def test_running_out_of_scratch_raises_pytorchs_error(monkeypatch: Any) -> None:
    def exhausted(*arguments: Any, **options: Any) -> None:
        raise torch.OutOfMemoryError

    x = random(3, 5).t()
    with monkeypatch.context() as patch, pytest.raises(torch.OutOfMemoryError):
        patch.setattr(torch, "empty", exhausted)
        wk.cast(x, torch.float64)
    assert wk.cast(x, torch.float64).equal(x.double())


@pytest.mark.parametrize("name", ["softmax", "cross_entropy", "norm2", "softmax_topk"])
def test_second_derivatives_are_refused(name: str) -> None:
    x = random(3, 5, 7).requires_grad_()
    y = CALLS[name].ours(x)
    (dx,) = torch.autograd.grad(y[0].sum(), x, create_graph=True)
    with pytest.raises(RuntimeError, match="no autograd formula"):
        (dx + x).sum().backward()


BAD_CALLS: dict[str, Callable[[Any], Any]] = {
    "wavekit::topk: k = 9 (values, axis 1) exceeds": lambda x: wk.topk(x, 9),
    "k = -1 is negative": lambda x: wk.topk(x, -1),
    "dim 2 is outside": lambda x: wk.topk(x, 1, 2),
    "each of the 3 rows": lambda x: wk.topk(x, 1, row_lengths=x[0].int()),
    "ids has lengths {5}": lambda x: wk.topk(x, 1, ids=x[0].long()),
    "axis 1 twice": lambda x: wk.softmax(x, (1, -1)),
    "int32_t, but this call is compiled for": lambda x: wk.softmax(x.int()),
    "no element type for torch.complex64": lambda x: wk.transpose(x * 1j),
    "labels has lengths {5}": lambda x: wk.cross_entropy(x, x[0].long()),
    "'sum' is not one of": lambda x: wk.reduce(x, "sum"),
    "integers have only": lambda x: wk.reduce(x.int(), "avg"),
    "only min, max and amax have indices": lambda x: wk.arg_reduce(x, "add"),
    "not a permutation": lambda x: wk.transpose(x, [1, 1]),
    "wavekit::split: ": lambda x: wk.split(x, [1, 1]),
    "can't be split": lambda x: wk.split(x, [4, -1]),
    "one dtype": lambda x: wk.concat([x, x.int()]),
    "x[1] has lengths {5, 3}": lambda x: wk.concat([x, x.t()]),
    "at least one piece": lambda x: wk.concat([]),
    "rank 33 exceeds": lambda x: wk.softmax(x.new_ones([1] * 33)),
}


@pytest.mark.parametrize("message", BAD_CALLS)
def test_bad_arguments_are_named(message: str) -> None:
    with pytest.raises(wk.Error, match=re.escape(message)):
        BAD_CALLS[message](random(3, 5))
