"""Writes services/analyzer/checks/image/data/marks.npz. About twenty minutes on one core."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from passframe.common.arrays import Floats
from passframe.services.analyzer.checks.image.marks import CELL, FILE, SIZE, STRIDES, planes
from training.marks.examples import Marker, any_marks, example, one_hard_mark
from training.marks.portraits import Portrait, portraits

_DEPTHS = (3, 16, 16, 24, 32, 24, 24)  # as many channels as about half a millisecond allows
_BATCH = 16
_HARDEST = 3  # clean cells of each picture that count again: one false alarm spoils a photo
_HARD_FAVOUR = 5  # a portrait that last raised a sure false alarm is drawn this much more often


@dataclass(frozen=True)
class Stage:
    mark: Marker
    steps: int
    learning_rate: float  # at its peak
    miss_weight: float  # of the best cells of a marked picture, by which the check would find the mark


# First every kind of mark, to learn the filters; then those that the network still takes for hair.
LEARNING = Stage(any_marks, 12000, 6e-3, 0)
REFINING = Stage(one_hard_mark, 6000, 1.2e-3, 0.25)


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.convolutions = nn.ModuleList(
            nn.Conv2d(*_DEPTHS[layer : layer + 2], 3 if layer else 4, stride, padding=1, bias=False)
            for layer, stride in enumerate(STRIDES)
        )
        self.norms = nn.ModuleList(nn.BatchNorm2d(depth) for depth in _DEPTHS[1:])
        self.places = nn.Parameter(torch.zeros(_DEPTHS[4], SIZE[1] // CELL, SIZE[0] // CELL))
        self.output = nn.Conv2d(_DEPTHS[-1], 1, 1)
        with torch.no_grad():  # most filters start blind to the local colour, which speeds up the learning
            first = self.convolutions[0].weight[3:]
            first += first.mean(dim=1, keepdim=True) * 3
            first -= first.mean(dim=(2, 3), keepdim=True)
            self.output.bias -= 2

    def forward(self, seen: Tensor) -> Tensor:
        for layer, (convolution, norm) in enumerate(zip(self.convolutions, self.norms, strict=True)):
            seen = norm(convolution(seen)).relu_()
            if layer == 3:
                seen = seen + self.places
        return self.output(seen)[:, 0]

    def fold_norms(self) -> None:
        """Fix each batch normalisation, inside its convolution."""
        for layer, pair in enumerate(zip(self.convolutions, self.norms, strict=True)):
            self.convolutions[layer] = nn.utils.fuse_conv_bn_eval(*(part.eval() for part in pair))
            self.norms[layer] = nn.Identity()
        self.requires_grad_()

    def export(self) -> dict[str, Floats]:
        """After `fold_norms`."""
        weights = {"places": self.places.permute(1, 2, 0), "output": self.output.weight.flatten()}
        weights["output_bias"] = self.output.bias
        for layer, own in enumerate(self.convolutions):
            weights |= {f"kernel{layer}": own.weight.permute(2, 3, 1, 0), f"bias{layer}": own.bias}
        return {name: np.ascontiguousarray(values.detach()) for name, values in weights.items()}


def train(network: Network, pool: Sequence[Portrait], stage: Stage) -> None:
    rng = np.random.default_rng(0)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.03, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, stage.learning_rate, stage.steps, pct_start=0.08
    )
    attention = np.ones(len(pool))
    for _ in range(stage.steps):
        drawn = rng.choice(len(pool), _BATCH, p=attention / attention.sum())
        pictures, truths = zip(*(example(pool[index], stage.mark, rng) for index in drawn), strict=True)
        answers = network(torch.from_numpy(planes(np.stack(pictures))).permute(0, 3, 1, 2)).flatten(1)
        truth = torch.from_numpy(np.stack(truths)).flatten(1)
        alarm = (answers.detach().sigmoid() * (truth == 0)).amax(dim=1)
        attention[drawn] = 1 + _HARD_FAVOUR * alarm.numpy()
        optimiser.zero_grad()
        _loss(answers, truth, stage.miss_weight).backward()
        optimiser.step()
        schedule.step()


def _loss(answers: Tensor, truth: Tensor, miss_weight: float) -> Tensor:
    alarms = nn.functional.softplus(answers) * (truth == 0)
    misses = nn.functional.softplus(-answers) * (truth == 1)
    marked = (truth == 1).sum(dim=1, keepdim=True) >= _HARDEST
    least_misses = misses.masked_fill(truth != 1, torch.inf).topk(_HARDEST, largest=False).values
    missed = torch.where(marked, least_misses, 0).mean()
    return 10 * (alarms + misses).mean() + 0.5 * alarms.topk(_HARDEST).values.mean() + miss_weight * missed


def main() -> None:
    torch.set_num_threads(1)  # the sums, and so the weights, depend on the count
    torch.manual_seed(0)
    pool = list(portraits(np.random.default_rng(0)))
    network = Network().to(memory_format=torch.channels_last)
    train(network, pool, LEARNING)
    network.fold_norms()
    train(network, pool, REFINING)
    np.savez_compressed(FILE, **network.export())


if __name__ == "__main__":
    main()
