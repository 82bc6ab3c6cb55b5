"""JAX, timed by its kernels' summed durations, since its launches can't be captured in a graph."""

import os
import tempfile
from collections.abc import Callable, Sequence
from itertools import accumulate
from pathlib import Path

import jax
import jax.numpy as jnp
import torch

from cases import Case
from peers.inputs import count_sets, make_inputs, output_dtype

# PyTorch makes the inputs, so JAX must leave it some memory.
os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
jax.config.update("jax_enable_x64", True)

Operation = Callable[..., Sequence[jax.Array]]


def top_k(x: jax.Array, k: int, axis: int, largest: bool) -> list[jax.Array]:
    values, indices = jax.lax.top_k(jnp.moveaxis(x if largest else -x, axis, -1), k)
    return [jnp.moveaxis(each, -1, axis) for each in (values if largest else -values, indices)]


def loss_and_gradient(x: jax.Array, labels: jax.Array, axis: int) -> list[jax.Array]:
    def loss_of(logits: jax.Array) -> jax.Array:
        log_y = jax.nn.log_softmax(logits, axis)
        return -jnp.take_along_axis(log_y, jnp.expand_dims(labels, axis), axis).squeeze(axis)

    loss, pull_back = jax.vjp(loss_of, x)
    return [loss, *pull_back(jnp.ones_like(loss))]


def operation(case: Case) -> Operation:
    axes, axis, k, name = tuple(case.axes), case.axes[0], case.k, case.text("fn")
    if case.op == "arg_reduce" and len(axes) > 1:
        raise NotImplementedError("arg_reduce over several axes")
    to = str(output_dtype(case)).removeprefix("torch.")
    reductions: dict[str, Callable[[jax.Array], jax.Array]] = {
        "ADD": lambda x: x.sum(axes),
        "AVG": lambda x: x.mean(axes),
        "MIN": lambda x: x.min(axes),
        "MAX": lambda x: x.max(axes),
        "AMAX": lambda x: abs(x).max(axes),
        "NORM1": lambda x: abs(x).sum(axes),
        "NORM2": lambda x: jnp.sqrt((x * x).sum(axes)),
    }
    operations: dict[str, Operation] = {
        "softmax": lambda x: [jax.nn.softmax(x, axes)],
        "log_softmax": lambda x: [jax.nn.log_softmax(x, axes)],
        "softmax_backward": lambda y, dy: [y * (dy - (y * dy).sum(axes, keepdims=True))],
        "cross_entropy": lambda x, labels: loss_and_gradient(x, labels, axis),
        "reduce": lambda x: [reductions[name](x)],
        "arg_reduce": lambda x: [x.argmax(axis) if name == "MAX" else x.argmin(axis)],
        "topk": lambda x: top_k(x, k, axis, case.flag("largest")),
        "softmax_topk": lambda x: top_k(jax.nn.softmax(x, axis), k, axis, True),
        "transpose": lambda x: [x.transpose(case.integers("perm"))],
        "split": lambda x: jnp.split(x, list(accumulate(case.piece_sizes))[:-1], axis),
        "concat": lambda *pieces: [jnp.concatenate(pieces, axis)],
        "cast": lambda x: [x.astype(to)],
    }
    return operations[case.op]


def to_jax(tensors: list[torch.Tensor]) -> list[jax.Array]:
    """JAX's arrays are always aligned, so a case's offset is lost."""
    return [jnp.from_dlpack(tensor.clone()) for tensor in tensors]


def kernel_microseconds(run: Callable[[], object]) -> float:
    with tempfile.TemporaryDirectory() as folder:
        with jax.profiler.trace(folder):
            jax.block_until_ready(run())
        profile = jax.profiler.ProfileData.from_file(str(next(Path(folder).rglob("*.xplane.pb"))))
    durations = [
        event.duration_ns
        for plane in profile.planes
        if plane.name.startswith("/device:GPU")
        for line in plane.lines
        if line.name.startswith("Stream")
        for event in line.events
    ]
    if not durations:
        raise RuntimeError("JAX's profiler saw no kernel on a GPU")
    return float(sum(durations) / 1e3)


def time_jitted(case: Case) -> float:
    function = jax.jit(operation(case))
    first = to_jax(make_inputs(case, "cuda"))
    count = count_sets(sum(array.nbytes for array in [*first, *function(*first)]))
    sets = [first, *(to_jax(make_inputs(case, "cuda")) for _ in range(count - 1))]
    torch.cuda.synchronize()
    calls = max(count, 4)
    return kernel_microseconds(lambda: [function(*sets[i % count]) for i in range(calls)]) / calls
