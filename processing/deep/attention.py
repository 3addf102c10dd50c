"""Bidirectional cross-modal attention over pulse and skin conductance.

After "Research on fusion method based on bidirectional cross-modal attention mechanism for stress
recognition". Only its abstract was to be had, so docs/networks.md lists each choice made here.
"""

import torch
from torch import Tensor, nn

from processing.baselines import WINDOW_S
from processing.deep.layers import Outputs, convolution, no_alignment, wave
from processing.features.wave_layout import WAVES

MOMENT_S = 2
_SIZE, _DROPOUT = 24, 0.2
_MOMENTS = round(WINDOW_S / MOMENT_S)


class _Attend(nn.Module):
    """One head, so that its weights can be read as an alignment."""

    def __init__(self) -> None:
        super().__init__()
        self.query, self.key, self.value = (nn.Linear(_SIZE, _SIZE) for _ in range(3))
        self.norm, self.dropout = nn.LayerNorm(_SIZE), nn.Dropout(_DROPOUT)
        self.by_lag = nn.Parameter(torch.zeros(2 * _MOMENTS - 1))
        moments = torch.arange(_MOMENTS)
        self.register_buffer("lags", moments - moments[:, None] + _MOMENTS - 1)

    def forward(self, own: Tensor, other: Tensor) -> tuple[Tensor, Tensor]:
        likeness = self.query(own) @ self.key(other).transpose(1, 2) / _SIZE**0.5
        weights = (likeness + self.by_lag[self.lags]).softmax(dim=2)
        return self.norm(own + self.dropout(weights @ self.value(other))), weights


class AttentionNetwork(nn.Module):
    """With a `pulse_share` it fuses by sampling; with none it has a predictor for each signal."""

    def __init__(self, *, across: bool, within: bool, pulse_share: float | None) -> None:
        super().__init__()
        self.pulse = nn.Sequential(  # short filters for a beat's shape, then longer for their pace
            convolution(WAVES["pulse"].channels, 16, 25, 2),
            convolution(16, _SIZE, 9, 4),
            convolution(_SIZE, _SIZE, 5, 4),
        )
        self.skin = nn.Sequential(
            convolution(WAVES["eda"].channels, 16, 9, 2), convolution(16, _SIZE, 9, 4)
        )
        self.across = nn.ModuleList(_Attend() for _ in range(2 * across))
        self.within = nn.ModuleList(_Attend() for _ in range(2 * within))
        self.pulse_share, self.dropout = pulse_share, nn.Dropout(_DROPOUT)
        samples = pulse_share is not None
        self.docks = nn.ModuleList(nn.Linear(_SIZE, _SIZE) for _ in range(2 * samples))
        self.predictors = nn.ModuleList(nn.Linear(_SIZE, 1) for _ in range(2 - samples))

    def forward(self, rows: Tensor) -> Outputs:
        pulse = self.pulse(wave(rows, "pulse")).transpose(1, 2)
        skin = self.skin(wave(rows, "eda")).transpose(1, 2)
        alignment = no_alignment(rows)
        if self.across:
            (pulse, to_skin), (skin, to_pulse) = (
                self.across[0](pulse, skin),
                self.across[1](skin, pulse),
            )
            alignment = torch.stack([to_skin, to_pulse], dim=1)
        if self.within:
            pulse, skin = self.within[0](pulse, pulse)[0], self.within[1](skin, skin)[0]
        parts = [pulse.mean(dim=1), skin.mean(dim=1)]
        if self.pulse_share is not None:
            pulse, skin = (dock(part).relu() for dock, part in zip(self.docks, parts, strict=True))
            # Each element comes from one signal, by lot. To predict, the lots' mean is taken.
            chosen = torch.full_like(pulse, self.pulse_share)
            chosen = chosen.bernoulli() if self.training else chosen
            parts = [chosen * pulse + (1 - chosen) * skin]
        log_odds = [
            predictor(self.dropout(part))
            for predictor, part in zip(self.predictors, parts, strict=True)
        ]
        return Outputs(torch.cat(log_odds, dim=1), torch.cat(parts, dim=1), alignment)
