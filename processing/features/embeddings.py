"""WEMAC's learned descriptions of each second of speech (Miranda et al. 2022, section IV-C).

DeepSpectrum (Amiriparian et al. 2017) shows a picture of the sound to a network that was trained on
photographs. VGGish (Hershey et al. 2017) was trained on sound. Their weights do not ship: each is
installed once for the user, as ONNX.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from pydantic import BaseModel

from processing.networks import load_network
from processing.reasons import VoiceUnavailableError
from study.documents import read_document
from study.preferences import data_folder
from study.signals import Floats, Samples

_FFT, _PICTURE_PX = 512, 224
_IMAGENET_MEANS, _IMAGENET_SDS = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
_BINS_HZ = np.fft.rfftfreq(_FFT, 1 / 16_000)


def _sizes(second: Samples, length: int, hop: int) -> Floats:
    frames = sliding_window_view(second, length)[::hop]
    return np.abs(np.fft.rfft(frames * np.hanning(length + 1)[:-1], _FFT))


def _picture(second: Samples) -> Floats:
    """128 mel bands of 32 ms frames, over 80 dB, in viridis colours, low notes at the bottom."""
    from matplotlib import colormaps  # the window lists the networks, and needs none of these
    from scipy import ndimage

    from processing.features.spectral import mel_filters

    power = _sizes(np.pad(second, _FFT // 2), _FFT, _FFT // 2) ** 2 @ mel_filters(128, _FFT)
    levels_db = 10 * np.log10(power.T[::-1] + 1e-10)
    shades = (1 + (levels_db - levels_db.max()) / 80).clip(0) * (np.ptp(levels_db) > 0)
    shades = ndimage.zoom(shades, np.divide(_PICTURE_PX, shades.shape), order=1)
    colours = (colormaps["viridis"](shades)[..., :3] - _IMAGENET_MEANS) / _IMAGENET_SDS
    return np.asarray(colours.transpose(2, 0, 1), np.float64)


def _log_mels(second: Samples) -> Floats:
    """As VGGish was trained: 96 frames of 25 ms, in 64 bands from 125 to 7,500 Hz."""
    mels, ends = (1127 * np.log1p(np.divide(hz, 700)) for hz in (_BINS_HZ, (125, 7500)))
    corners = sliding_window_view(np.linspace(ends[0], ends[1], 66), 3)
    filters = np.transpose([np.interp(mels, own, (0, 1, 0)) for own in corners])
    return np.asarray(np.log(_sizes(second, 400, 160)[:96] @ filters + 0.01)[np.newaxis])


@dataclass(frozen=True)
class Embedder:
    title: str
    size: int
    shape: tuple[int, ...]
    prepare: Callable[[Samples], Floats]
    makers: str  # whose files fit
    hub: str = ""  # its repository at Hugging Face, where its makers have one


_RGB = 3, _PICTURE_PX, _PICTURE_PX
EMBEDDERS = {
    "resnet50": Embedder(
        "ResNet-50", 2048, _RGB, _picture, "timm or torchvision", "timm/resnet50.tv_in1k"
    ),
    "vgg19": Embedder("VGG-19", 4096, _RGB, _picture, "timm or torchvision", "timm/vgg19.tv_in1k"),
    "vggish": Embedder("VGGish", 128, (1, 96, 64), _log_mels, "torchvggish"),
}


class Weights(BaseModel):
    """Which were installed. A model that learned from one set means nothing with another."""

    format_version: Literal[1] = 1
    network: Literal["resnet50", "vgg19", "vggish"]
    source: str
    fingerprint: str

    @property
    def file(self) -> Path:
        return note_file(self.network).with_name(f"{self.network}-{self.fingerprint}.onnx")

    def check(self) -> None:
        if not self.file.is_file():
            raise VoiceUnavailableError(
                f"The voice is read by {EMBEDDERS[self.network].title} with the weights of"
                f" {self.source}, which are not installed here; add them under Models."
            )


def note_file(network: str) -> Path:
    return data_folder() / f"networks/{network}.json"


def installed(network: str) -> Weights:
    if not note_file(network).is_file():
        raise VoiceUnavailableError(
            f"{EMBEDDERS[network].title}’s weights are not installed; add them under Models, or"
            f" with “stresslab weights {network}”."
        )
    (weights := read_document(note_file(network), Weights)).check()
    return weights


def installed_networks() -> list[str]:
    return [network for network in EMBEDDERS if note_file(network).is_file()]


def embedding_names(network: str) -> list[str]:
    return [f"{network}_{place}" for place in range(EMBEDDERS[network].size)]


def embedded(weights: Weights, seconds: Samples) -> Floats:
    """A row for each row of 16,000 samples."""
    weights.check()
    prepare, network = EMBEDDERS[weights.network].prepare, _loaded(weights.file)
    inputs = ({"rows": prepare(second)[np.newaxis].astype(np.float32)} for second in seconds)
    return np.array([network.run(None, one)[0][0] for one in inputs], np.float64)


@lru_cache(1)
def _loaded(path: Path) -> Any:
    try:
        return load_network(path.read_bytes())
    except (OSError, ValueError) as error:
        raise VoiceUnavailableError(
            f"{path} is damaged; install those weights again under Models."
        ) from error
