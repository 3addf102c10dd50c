"""Fitting a network, on a GPU if there is one."""

import math
from collections.abc import Mapping

import numpy as np
import torch
from pydantic import PrivateAttr
from torch import Tensor, nn

from processing.deep.attention import AttentionNetwork
from processing.deep.exporting import as_onnx
from processing.deep.stresnet import STResNet
from processing.features.wave_layout import WIDTH
from processing.learning.examples import Examples
from processing.learning.methods import SAMPLING, STRESNET, Method
from processing.learning.predictors import OUTPUTS, Network
from study.signals import Floats, Samples

# The length is fixed beforehand: stopping early would cost a few people to judge it on.
_EPOCHS, _FEWEST_STEPS, _MOST_STEPS = 4, 60, 3000
_BATCH, _LEARNING_RATE, _WEIGHT_DECAY = 64, 0.004, 0.05
_TIE = 1.0


class _Predicting(nn.Module):
    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, rows: Tensor) -> tuple[Tensor, ...]:
        log_odds, *others = self.network(rows)
        return log_odds.sigmoid().mean(dim=1), *others


class FittedNetwork(Network):
    """Still in PyTorch: most are only judged, and exporting takes seconds."""

    _module: nn.Module = PrivateAttr()

    def outputs(self, waves: Samples) -> Mapping[str, Floats]:
        with torch.no_grad():
            found = zip(*map(self._module, torch.tensor(waves).split(256)), strict=True)
        return {name: torch.cat(p).double().numpy() for name, p in zip(OUTPUTS, found, strict=True)}

    def as_stored(self) -> Network:
        return Network.model_construct(onnx=as_onnx(self._module, torch.zeros(2, WIDTH), OUTPUTS))


def fit_network(method: Method, examples: Examples) -> FittedNetwork:
    torch.manual_seed(0)
    torch.set_num_threads(1)  # callers spread whole fits over the cores
    device = torch.accelerator.current_accelerator(check_available=True) or "cpu"
    network = _untrained(method).to(device)
    waves, labels = (
        torch.tensor(table, dtype=torch.float32, device=device)
        for table in (examples.waves, examples.labels)
    )
    steps = int(np.clip(math.ceil(_EPOCHS * len(examples) / _BATCH), _FEWEST_STEPS, _MOST_STEPS))
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=_WEIGHT_DECAY, fused=True)
    pace = torch.optim.lr_scheduler.OneCycleLR(optimiser, _LEARNING_RATE, total_steps=steps)
    drawn = torch.multinomial(torch.tensor(examples.weights), steps * _BATCH, replacement=True)
    for batch in drawn.to(device).split(_BATCH):
        log_odds = network(waves[batch]).log_odds
        wanted = labels[batch, None].expand_as(log_odds)
        loss = nn.functional.binary_cross_entropy_with_logits(log_odds, wanted)
        if method.without != "tie":  # with one predictor, this is zero
            chances = log_odds.sigmoid()
            loss = loss + _TIE * nn.functional.mse_loss(chances[:, 0], chances[:, -1])
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        pace.step()
    fitted = FittedNetwork.model_construct(onnx=b"")
    fitted._module = _Predicting(network).cpu().eval()
    return fitted


def _untrained(method: Method) -> nn.Module:
    lacks = method.without.split("+")
    if method.learner == STRESNET:
        return STResNet(
            method.sensors, in_time="time" not in lacks, in_frequency="spectrogram" not in lacks
        )
    return AttentionNetwork(
        across="cross-attention" not in lacks,
        within="self-attention" not in lacks,
        pulse_share=method.pulse_share if method.learner == SAMPLING else None,
    )
