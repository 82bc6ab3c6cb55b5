"""Trains a mixture of experts on scikit-learn's digits, with WaveKit's operations and PyTorch's.

Both runs start from the same weights and see the same batches. The exit status says whether their
loss curves match.
"""

import sys
from collections.abc import Callable

import torch
import wavekit_torch as wk
from sklearn.datasets import load_digits
from torch import Tensor
from torch.nn import functional

PIXELS, EXPERTS, CHOSEN, HIDDEN, CLASSES = 64, 8, 2, 16, 10
TRAINING_IMAGES, BATCH, STEPS = 1500, 64, 120
SMOOTHING, BALANCE, DECAY = 0.05, 0.1, 1e-3
TOLERANCE = 1e-3

Weights = dict[str, Tensor]
# From the weights, images and labels to the loss and the predictions.
Model = Callable[[Weights, Tensor, Tensor], tuple[Tensor, Tensor]]


def with_wavekit(weights: Weights, images: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
    pixels = wk.cast(images, torch.float32) / 16
    features = wk.concat([pixels, torch.ones_like(pixels[:, :1])], 1)
    scores = features @ weights["router"]
    shares, chosen = wk.softmax_topk(scores, CHOSEN, renormalize=True)
    gate, value = wk.split(features @ weights["up"], [HIDDEN, HIDDEN], -1)
    opinions = wk.transpose((functional.silu(gate) * value) @ weights["down"], [1, 0, 2])
    heard = opinions.take_along_dim(chosen[..., None], 1)
    logits = wk.reduce(heard * shares[..., None], "add", 1)
    loss = wk.reduce(wk.cross_entropy(logits, labels, label_smoothing=SMOOTHING), "avg")
    imbalance = wk.reduce(wk.reduce(wk.softmax(scores), "avg", 0), "norm2")
    size = wk.reduce(weights["down"], "norm2")
    return loss + BALANCE * imbalance + DECAY * size, wk.arg_reduce(logits, "max", 1)[1]


def with_pytorch(weights: Weights, images: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
    pixels = images.float() / 16
    features = torch.cat([pixels, torch.ones_like(pixels[:, :1])], 1)
    scores = features @ weights["router"]
    best, chosen = scores.topk(CHOSEN)
    gate, value = (features @ weights["up"]).split(HIDDEN, -1)
    opinions = ((functional.silu(gate) * value) @ weights["down"]).permute(1, 0, 2)
    heard = opinions.take_along_dim(chosen[..., None], 1)
    logits = (heard * best.softmax(-1)[..., None]).sum(1)
    loss = functional.cross_entropy(logits, labels, label_smoothing=SMOOTHING)
    imbalance = scores.softmax(-1).mean(0).norm()
    return loss + BALANCE * imbalance + DECAY * weights["down"].norm(), logits.argmax(1)


def initial_weights(generator: torch.Generator) -> Weights:
    shapes = {
        "router": (PIXELS + 1, EXPERTS),
        "up": (EXPERTS, PIXELS + 1, 2 * HIDDEN),
        "down": (EXPERTS, HIDDEN, CLASSES),
    }
    return {
        name: (torch.randn(shape, generator=generator) / shape[-2] ** 0.5).to(wk.DEVICE_TYPE)
        for name, shape in shapes.items()
    }


def train(model: Model) -> tuple[list[float], float]:
    """Each step's loss, and then the accuracy on the images that were held out."""
    generator = torch.Generator().manual_seed(1)
    pixels, digits = load_digits(return_X_y=True)
    order = torch.randperm(len(digits), generator=generator)
    images = torch.tensor(pixels, dtype=torch.uint8)[order].to(wk.DEVICE_TYPE)
    labels = torch.tensor(digits)[order].to(wk.DEVICE_TYPE)
    weights = initial_weights(generator)
    optimizer = torch.optim.Adam([each.requires_grad_() for each in weights.values()], lr=0.01)
    losses = []
    for _ in range(STEPS):
        batch = torch.randint(TRAINING_IMAGES, (BATCH,), generator=generator)
        loss, _ = model(weights, images[batch], labels[batch])
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        losses.append(loss.item())
    _, predictions = model(weights, images[TRAINING_IMAGES:], labels[TRAINING_IMAGES:])
    return losses, (predictions == labels[TRAINING_IMAGES:]).float().mean().item()


def main() -> int:
    (ours, our_accuracy), (theirs, their_accuracy) = train(with_wavekit), train(with_pytorch)
    print(f"step {'WaveKit':>10} {'PyTorch':>10}")
    for step in [*range(0, STEPS, 20), STEPS - 1]:
        print(f"{step:4} {ours[step]:10.6f} {theirs[step]:10.6f}")
    gap = (torch.tensor(ours) / torch.tensor(theirs) - 1).abs().max().item()
    print(f"accuracy {our_accuracy:.1%} and {their_accuracy:.1%}; largest relative gap {gap:.1e}")
    return 0 if gap < TOLERANCE and our_accuracy > 0.9 else 1


if __name__ == "__main__":
    sys.exit(main())
