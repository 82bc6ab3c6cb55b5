"""Writes a list of seeded random cases, for finding the shapes that a case list misses."""

import argparse
import math
from collections.abc import Callable, Iterable
from itertools import pairwise
from pathlib import Path
from random import Random

from cases import ELEMENT_BYTES, Case, write_table

DATA_KINDS = "normal uniform narrow ties ascending descending constant periodic masked".split()
FLOATS = ["f32", "f16", "bf16"]
EACH_SIZE = ["u8", "f16", "f32", "f64"]

# An operation, its shape and its arguments.
Draw = tuple[str, list[int], str]


def log_uniform(random: Random, low: float, high: float) -> int:
    return round(math.exp(random.uniform(math.log(low), math.log(max(low, high)))))


def often_round(random: Random, length: int) -> int:
    """Real lengths are as often a power of two or a multiple of 8 as anything else."""
    power = 1 << (length.bit_length() - 1)
    return random.choice([length, length, power, length // 8 * 8 or length])


def around(random: Random, length: int, elements: int) -> tuple[list[int], int]:
    """A shape with an axis of this length, which is usually the last; and that axis."""
    rows = math.ceil(elements / length)
    if random.random() < 0.8:
        return [rows, length], 1
    inner = often_round(random, log_uniform(random, 2, rows))
    return [math.ceil(rows / inner), length, inner], 1


def any_shape(random: Random, rank: int, elements: int) -> list[int]:
    weights = [random.expovariate(1) for _ in range(rank)]
    spare = max(1, elements / 2**rank)
    lengths = [often_round(random, int(2 * spare ** (w / sum(weights)))) for w in weights]
    longest = lengths.index(max(lengths))
    lengths[longest] = math.ceil(elements * lengths[longest] / math.prod(lengths))
    return lengths


def joined(values: Iterable[int]) -> str:
    return ":".join(map(str, values))


def draw_topk(random: Random, elements: int) -> Draw:
    length = often_round(random, log_uniform(random, 8, elements))
    most = length if random.random() < 0.1 else min(length // 2, 2048)
    k = often_round(random, log_uniform(random, 1, most))
    shape, axis = around(random, length, elements)
    flags = [f" {flag}=0" for flag in ("largest", "sorted") if random.random() < 0.25]
    return "topk", shape, f"axis={axis} k={k}{''.join(flags)}"


def draw_softmax(random: Random, elements: int) -> Draw:
    op = random.choice(["softmax", "softmax", "log_softmax", "softmax_backward"])
    if random.random() < 0.1:
        return op, any_shape(random, 4, elements), f"axes={joined(some_axes(random, 4))}"
    length = often_round(random, log_uniform(random, 2, min(elements, 2**20)))
    shape, axis = around(random, length, elements)
    return op, shape, f"axis={axis}"


def some_axes(random: Random, rank: int) -> list[int]:
    return sorted(random.sample(range(rank), random.randint(1, max(1, rank - 1))))


def draw_reduce(random: Random, elements: int) -> Draw:
    rank = random.choice([1, 2, 2, 2, 2, 3, 3, 3, 4, 4, 5])
    op = random.choice(["reduce", "reduce", "reduce", "arg_reduce"])
    names = "MIN MAX" if op == "arg_reduce" else "ADD MIN MAX AMAX AVG NORM1 NORM2"
    args = f"fn={random.choice(names.split())} axes={joined(some_axes(random, rank))}"
    return op, any_shape(random, rank, elements), args


def draw_transpose(random: Random, elements: int) -> Draw:
    rank = log_uniform(random, 2, 12.4)
    perm = list(range(rank))
    while perm == sorted(perm):
        random.shuffle(perm)
    return "transpose", any_shape(random, rank, elements), f"perm={joined(perm)}"


def draw_pieces(random: Random, elements: int) -> Draw:
    length = often_round(random, log_uniform(random, 4, min(elements, 2**14)))
    step = 8 if length % 8 == 0 and length > 8 and random.random() < 0.5 else 1
    places = range(step, length, step)
    cuts = random.sample(places, log_uniform(random, 1, min(len(places), 63)))
    sizes = [end - start for start, end in pairwise([0, *sorted(cuts), length])]
    shape, axis = around(random, length, elements)
    return random.choice(["split", "concat"]), shape, f"axis={axis} sizes={joined(sizes)}"


def draw_integer_reduce(random: Random, elements: int) -> Draw:
    """The benchmark has no means or norms of integers."""
    while True:
        op, lengths, args = draw_reduce(random, elements)
        if args.split()[0] in ("fn=ADD", "fn=MIN", "fn=MAX"):
            return op, lengths, args


Family = tuple[Callable[[Random, int], Draw], list[str]]
FAMILIES: dict[str, list[Family]] = {
    "topk": [(draw_topk, FLOATS)],
    "softmax": [(draw_softmax, FLOATS)],
    "reduce": [(draw_reduce, FLOATS)],
    "transpose": [(draw_transpose, EACH_SIZE)],
    "pieces": [(draw_pieces, EACH_SIZE)],
    "mixed": [
        *2 * [(draw_softmax, [*FLOATS, "f64"]), (draw_reduce, [*FLOATS, "f64"])],
        (draw_integer_reduce, ["i8"]),
        (draw_topk, [*FLOATS, "f64", "u8"]),
        *2 * [(draw_transpose, EACH_SIZE)],
        (draw_pieces, EACH_SIZE),
    ],
}


def generate(options: argparse.Namespace) -> list[Case]:
    families = FAMILIES[options.family]
    random = Random(options.seed)
    low, high = (megabytes * 1e6 for megabytes in options.megabytes)
    cases = []
    for _ in range(options.count):
        draw, types = random.choice(families) if len(families) > 1 else families[0]
        dtype = random.choice(options.types or types)
        elements = max(8, math.ceil(log_uniform(random, low, high) / ELEMENT_BYTES[dtype]))
        op, lengths, args = draw(random, elements)
        if random.random() < 0.25:
            args += f" offset={random.randint(1, 7)}"
        kinds = {"all": DATA_KINDS, "any": [random.choice(DATA_KINDS)]}
        shape = "x".join(map(str, lengths))
        cases += [Case(op, dtype, shape, args, k) for k in kinds.get(options.data, [options.data])]
    return cases


def parse(arguments: list[str] | None = None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("family", choices=FAMILIES, help="pieces is split and concat; mixed is all")
    parser.add_argument("out", type=Path, help="the case list to write")
    parser.add_argument("--count", type=int, default=200, help="how many shapes")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--types", nargs="+", choices=ELEMENT_BYTES)
    parser.add_argument(
        "--megabytes",
        type=float,
        nargs=2,
        default=[64, 256],
        metavar=("LOW", "HIGH"),
        help="the size of the input",
    )
    parser.add_argument(
        "--data",
        choices=[*DATA_KINDS, "any", "all"],
        default="normal",
        help="any: a random kind for each shape; all: each shape with every kind",
    )
    options = parser.parse_args(arguments)
    if not 0 < options.megabytes[0] <= options.megabytes[1]:
        parser.error("--megabytes needs 0 < LOW <= HIGH")
    return options


def main() -> None:
    options = parse()
    write_table(options.out, ((case, {}) for case in generate(options)), [])


if __name__ == "__main__":
    main()
