"""The spectro-temporal residual network of Gjoreski (2021), made small for few people.

Each sensor has a branch over its samples and one over its spectrogram, at the sensor's own rate.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from processing.deep.layers import Outputs, convolution, no_alignment, wave
from processing.features.wave_layout import WAVES, Wave

_SIZE, _FRAME_S, _HOP_S = 12, 8, 2


class _Residual(nn.Module):
    """It shortens its input by `stride`."""

    def __init__(self, stride: int) -> None:
        super().__init__()
        self.through = nn.Sequential(
            convolution(_SIZE, _SIZE, 5, stride), nn.Conv1d(_SIZE, _SIZE, 3, padding=1)
        )
        self.around = nn.AvgPool1d(stride)

    def forward(self, values: Tensor) -> Tensor:
        return (self.around(values) + self.through(values)).relu()


class _Spectrogram(nn.Module):
    """Of the first channel, as a fixed convolution, which ONNX runs anywhere."""

    def __init__(self, about: Wave) -> None:
        super().__init__()
        size, self.hop = _FRAME_S * about.rate_hz, _HOP_S * about.rate_hz
        basis = torch.fft.rfft(torch.diag(torch.hann_window(size))).T[: 4 * _FRAME_S + 1]
        self.register_buffer("basis", torch.cat([basis.real, basis.imag])[:, None] / size**0.5)
        self.bins = len(basis)  # up to 4 Hz

    def forward(self, values: Tensor) -> Tensor:
        parts = nn.functional.conv1d(values[:, :1], self.basis, stride=self.hop) ** 2
        return (parts[:, : self.bins] + parts[:, self.bins :] + 0.01).log()


class _Sensor(nn.Module):
    def __init__(self, about: Wave, *, in_time: bool, in_frequency: bool) -> None:
        super().__init__()
        self.branches = nn.ModuleList()
        if in_time:
            first = convolution(
                about.channels, _SIZE, 2 * about.rate_hz + 1, 1 + (about.rate_hz > 1)
            )
            strides = (4, 2) if about.rate_hz > 4 else (2, 2)
            self.branches.append(nn.Sequential(first, *map(_Residual, strides)))
        if in_frequency:
            spectrogram = _Spectrogram(about)
            first = convolution(spectrogram.bins, _SIZE, 3)
            self.branches.append(nn.Sequential(spectrogram, first, _Residual(1)))

    def forward(self, values: Tensor) -> Tensor:
        """Each channel's mean too, since the resting values are in no spectrogram."""
        summaries = [branch(values).mean(dim=2) for branch in self.branches]
        return torch.cat([*summaries, values.mean(dim=2)], dim=1)


class STResNet(nn.Module):
    def __init__(self, sensors: Sequence[str], *, in_time: bool, in_frequency: bool) -> None:
        super().__init__()
        self.sensors = nn.ModuleDict(
            {s: _Sensor(WAVES[s], in_time=in_time, in_frequency=in_frequency) for s in sensors}
        )
        size = sum(_SIZE * (in_time + in_frequency) + WAVES[name].channels for name in sensors)
        self.join = nn.Sequential(nn.Dropout(0.2), nn.Linear(size, 2 * _SIZE), nn.ReLU())
        self.predictor = nn.Linear(2 * _SIZE, 1)

    def forward(self, rows: Tensor) -> Outputs:
        parts = [sensor(wave(rows, name)) for name, sensor in self.sensors.items()]
        joined = self.join(torch.cat(parts, dim=1))
        return Outputs(self.predictor(joined), joined, no_alignment(rows))
