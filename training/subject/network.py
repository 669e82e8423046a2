"""Trains a `Network` member in PyTorch, and exports it for NumPy."""

import numpy as np
import torch
from numpy.random import Generator
from torch import nn

from passframe.common.arrays import Floats, Pixels
from passframe.services.analyzer.checks.subject.readers import standardised

_DEPTHS = (12, 24, 24, 32, 32)  # each layer's channels: about a tenth of a millisecond
_BATCH, _STEPS = 64, 2500
_SMOOTHING = 0.02  # some labels are wrong
_SHIFT = 3  # pixels each way, since a feature is found less surely without landmarks
_GREY_SHARE = 0.15


def train_network(
    patches: Pixels, faulty: Floats, weights: Floats, strides: tuple[int, ...]
) -> dict[str, Floats]:
    torch.manual_seed(0)
    rng = np.random.default_rng(0)
    blocks = [
        nn.Sequential(
            nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False), nn.BatchNorm2d(outputs), nn.ReLU()
        )
        for inputs, outputs, stride in zip((patches.shape[3], *_DEPTHS[:-1]), _DEPTHS, strides, strict=True)
    ]
    output = nn.Linear(patches[0, ..., 0].size // int(np.prod(strides)) ** 2 * _DEPTHS[-1], 1)
    layers = nn.Sequential(*blocks).to(memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW([*layers.parameters(), *output.parameters()], weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 5e-3, _STEPS, pct_start=0.1)
    targets = torch.from_numpy(faulty).float().clamp(_SMOOTHING, 1 - _SMOOTHING)
    for batch in rng.choice(len(patches), (_STEPS, _BATCH), p=weights / weights.sum()):
        seen = torch.from_numpy(standardised(_varied(patches[batch], rng))).permute(0, 3, 1, 2)
        flat = nn.functional.dropout(layers(seen).permute(0, 2, 3, 1).flatten(1), 0.2)
        loss = nn.functional.binary_cross_entropy_with_logits(output(flat)[:, 0], targets[batch])
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
    learned = {"output": output.weight[0], "output_bias": output.bias[0]}
    for layer, (convolution, norm, _) in enumerate(blocks):
        gain = norm.weight / (norm.running_var + norm.eps).sqrt()
        learned[f"kernel{layer}"] = convolution.weight.permute(2, 3, 1, 0) * gain
        learned[f"bias{layer}"] = norm.bias - norm.running_mean * gain
    return {name: tensor.detach().numpy().astype(np.float16) for name, tensor in learned.items()}


def _varied(patches: Pixels, rng: Generator) -> Floats:
    """Shifted, perhaps mirrored, and in another tone and tint."""
    count, height, width, channels = patches.shape
    down, across = rng.integers(2 * _SHIFT + 1, size=2)
    padded = np.pad(patches, ((0, 0), (_SHIFT, _SHIFT), (_SHIFT, _SHIFT), (0, 0)), "edge")
    light = padded[:, down : down + height, across : across + width].astype(np.float32) / 255
    light[::2] = light[::2, :, ::-1]
    grey = rng.random(count) < _GREY_SHARE
    light[grey] = light[grey].mean(axis=3, keepdims=True)
    light **= rng.uniform(0.7, 1.5, (count, 1, 1, 1)).astype(np.float32)
    tint = np.where(grey[:, None], 1, rng.normal(1, 0.06, (count, channels))) * rng.uniform(
        150, 280, (count, 1)
    )
    varied: Floats = light * tint[:, None, None].astype(np.float32)
    return varied
