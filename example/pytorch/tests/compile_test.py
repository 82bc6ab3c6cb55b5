"""torch.compile, with no break in the graph."""

import pytest
import torch
import wavekit_torch as wk
from calls import CALLS, every_call, random, with_gradient
from torch import Tensor
from torch.testing import assert_close


@pytest.mark.parametrize("name", CALLS)
def test_one_trace_serves_every_shape(name: str) -> None:
    torch.compiler.reset()
    compiled = torch.compile(CALLS[name].ours, fullgraph=True, dynamic=True, backend="aot_eager")
    for shape, stance in [((3, 6, 8), "default"), ((4, 9, 11), "fail_on_recompile")]:
        x = random(*shape)
        with torch.compiler.set_stance(stance):
            assert_close(with_gradient(compiled, x), with_gradient(CALLS[name].theirs, x))


def test_inductor() -> None:
    x = random(3, 5, 7)
    compiled = torch.compile(every_call, fullgraph=True)
    assert_close(with_gradient(compiled, x), with_gradient(every_call, x))


@pytest.mark.skipif(wk.DEVICE_TYPE != "cuda", reason="needs a GPU")
def test_inductor_with_graphs() -> None:
    def needs_scratch(x: Tensor) -> list[Tensor]:
        return [wk.reduce(x, "max"), *wk.softmax_topk(x, 20)]

    compiled = torch.compile(needs_scratch, fullgraph=True, mode="reduce-overhead")
    for seed in range(4):
        x = random(2, 1_000_000, seed=seed)
        assert_close(with_gradient(compiled, x), with_gradient(needs_scratch, x))
    assert torch._dynamo.utils.counters["inductor"]["cudagraph_skips"] == 0
