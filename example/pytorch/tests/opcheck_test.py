"""torch.library.opcheck, on each operator call that the operations and their gradients make."""

from typing import Any

import pytest
import torch
from calls import CALLS, labels, random, with_gradient
from torch import Tensor
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_map_only


class Recorder(TorchDispatchMode):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.calls: list[tuple[Any, Any]] = []

    def __torch_dispatch__(self, operator: Any, types: Any, args: Any, kwargs: Any = None) -> Any:
        if operator.namespace == "wavekit":
            self.calls.append((operator, args))
        return operator(*args, **kwargs or {})


@pytest.mark.parametrize("name", CALLS)
def test_opcheck(name: str) -> None:
    with Recorder() as recorder:
        with_gradient(CALLS[name].ours, random(7, 5, 3).permute(2, 1, 0))
    assert len(recorder.calls) >= 2
    for operator, arguments in recorder.calls:
        has_formula = "backward" not in operator.name()

        def leaf(tensor: Tensor, has_formula: bool = has_formula) -> Tensor:
            return tensor.detach().requires_grad_(has_formula and tensor.is_floating_point())

        torch.library.opcheck(operator, tree_map_only(Tensor, leaf, arguments))


def test_opcheck_of_the_fused_loss() -> None:
    x = random(3, 5, 7)
    operator = torch.ops.wavekit.cross_entropy_and_gradient.default
    torch.library.opcheck(operator, (x, labels(x), 1, -100, 0.0))
