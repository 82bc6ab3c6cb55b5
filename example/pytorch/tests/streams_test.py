"""The current stream, and CUDA graphs."""

from collections.abc import Callable

import pytest
import torch
import wavekit_torch as wk
from calls import every_call, random, with_gradient
from torch import Tensor
from torch.testing import assert_close

pytestmark = pytest.mark.skipif(wk.DEVICE_TYPE != "cuda", reason="needs a GPU")


def needs_scratch(x: Tensor) -> list[Tensor]:
    return [wk.reduce(x, "norm2"), wk.softmax(x), *wk.topk(x, 100)]


def test_calls_follow_a_slow_producer_on_the_current_stream() -> None:
    source, x = random(3, 5, 7), random(3, 5, 7, seed=1)
    expected = with_gradient(every_call, source)
    with torch.cuda.stream(torch.cuda.Stream()):
        with_gradient(every_call, source)  # A first call may wait for the whole device.
        torch.cuda.synchronize()
        torch.cuda._sleep(500_000_000)
        actual = with_gradient(every_call, x.copy_(source))
    torch.cuda.synchronize()
    assert_close(actual, expected, rtol=0, atol=0)


@pytest.mark.parametrize(
    ("function", "shape"), [(every_call, (3, 5, 7)), (needs_scratch, (4_000_000,))]
)
def test_graphs_replay_side_by_side(
    function: Callable[[Tensor], list[Tensor]], shape: tuple[int, ...]
) -> None:
    inputs = [random(*shape), random(*shape)]
    with_gradient(function, inputs[0])
    graphs, outputs = [torch.cuda.CUDAGraph() for _ in inputs], []
    for graph, x in zip(graphs, inputs, strict=True):
        with torch.cuda.graph(graph):
            outputs.append(with_gradient(function, x))
    streams = [torch.cuda.Stream() for _ in graphs]
    for turn in range(3):
        for seed, x in enumerate(inputs, 10 * turn + 1):
            x.copy_(random(*shape, seed=seed))
        expected = [with_gradient(function, x) for x in inputs]
        torch.cuda.empty_cache()
        torch.cuda.synchronize()
        for graph, stream in zip(graphs, streams, strict=True):
            with torch.cuda.stream(stream):
                torch.cuda._sleep(1_000_000)
                graph.replay()
        torch.cuda.synchronize()
        assert_close(outputs, expected, rtol=0, atol=0)


def test_tensors_elsewhere_are_refused() -> None:
    x = random(3, 5)
    with pytest.raises(wk.Error, match="this build is for cuda tensors"):
        wk.softmax(x.cpu())
    with pytest.raises(wk.Error, match="on both cuda:0 and cpu"):
        wk.concat([x, x.cpu()])
