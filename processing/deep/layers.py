"""What the networks have in common."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from processing.features.wave_layout import COLUMNS, WAVES


class Outputs(NamedTuple):
    log_odds: Tensor  # (windows, predictors)
    representation: Tensor  # (windows, size): what the last layer reads
    alignment: Tensor  # (windows, 2, moments, moments): pulse to skin, and skin to pulse


def wave(rows: Tensor, name: str) -> Tensor:
    """Shaped (windows, channels, samples)."""
    return rows[:, COLUMNS[name]].reshape(-1, WAVES[name].channels, WAVES[name].length)


def convolution(inputs: int, outputs: int, width: int, stride: int = 1) -> nn.Module:
    return nn.Sequential(
        nn.Conv1d(inputs, outputs, width, stride, width // 2, bias=False),
        nn.BatchNorm1d(outputs),
        nn.ReLU(),
    )


def no_alignment(rows: Tensor) -> Tensor:
    return torch.zeros_like(rows[:, :2, None, None])
