"""The published networks whose inner layers describe speech, laid out as their weights expect.

They are written out because timm and torchvision would tie the install to one build of PyTorch.
"""

import itertools
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import safetensors.torch
import torch
from torch import Tensor, nn

from processing.deep.exporting import as_onnx
from processing.features.embeddings import EMBEDDERS
from study.errors import StresslabError

# timm's and torchvision's names for VGG-19's last layers, and torchvggish's for its own.
_DENSE = {
    **{"pre_logits.fc1": "dense.0", "classifier.0": "dense.0"},
    **{"pre_logits.fc2": "dense.2", "classifier.3": "dense.2"},
    **{f"embeddings.{place}": f"dense.{place}" for place in (0, 2, 4)},
}
_HEADS = "fc", "head.fc", "classifier.6"  # they name ImageNet's classes, and are not needed


class _Bottleneck(nn.Module):
    def __init__(self, inputs: int, width: int, stride: int) -> None:
        super().__init__()
        self.conv1, self.bn1 = _normalised(inputs, width, 1)
        self.conv2, self.bn2 = _normalised(width, width, 3, stride)
        self.conv3, self.bn3 = _normalised(width, 4 * width, 1)
        around = _normalised(inputs, 4 * width, 1, stride) if inputs != 4 * width else []
        self.downsample = nn.Sequential(*around)

    def forward(self, values: Tensor) -> Tensor:
        inner = self.bn2(self.conv2(self.bn1(self.conv1(values)).relu())).relu()
        return (self.downsample(values) + self.bn3(self.conv3(inner))).relu()


class _ResNet50(nn.Module):
    """Up to its average pooling."""

    def __init__(self) -> None:
        super().__init__()
        self.conv1, self.bn1 = _normalised(3, 64, 7, 2)
        self.pool, inputs = nn.MaxPool2d(3, 2, 1), 64
        for stage, count in enumerate((3, 4, 6, 3)):
            width = 64 * 2**stage
            blocks = [_Bottleneck(inputs, width, 2 if stage else 1)]
            blocks += [_Bottleneck(inputs := 4 * width, width, 1) for _ in range(count - 1)]
            self.add_module(f"layer{stage + 1}", nn.Sequential(*blocks))

    def forward(self, pictures: Tensor) -> Tensor:
        values = self.pool(self.bn1(self.conv1(pictures)).relu())
        return self.layer4(self.layer3(self.layer2(self.layer1(values)))).mean(dim=(2, 3))


class _Vgg(nn.Module):
    def __init__(self, inputs: int, depths: Sequence[int], sizes: Sequence[int]) -> None:
        super().__init__()
        self.is_of_sound, self.features, self.dense = inputs == 1, nn.Sequential(), nn.Sequential()
        for width, depth in zip((64, 128, 256, 512, 512), depths, strict=False):
            for _ in range(depth):
                self.features.extend([nn.Conv2d(inputs, inputs := width, 3, padding=1), nn.ReLU()])
            self.features.append(nn.MaxPool2d(2))
        for pair in itertools.pairwise(sizes):
            self.dense.extend([nn.Linear(*pair), nn.ReLU()])

    def forward(self, pictures: Tensor) -> Tensor:
        values = self.features(pictures)
        if self.is_of_sound:  # VGGish was trained in TensorFlow, which keeps the channels last
            values = values.permute(0, 2, 3, 1)
        return self.dense(values.flatten(1))


_NETWORKS: dict[str, Callable[[], nn.Module]] = {
    "resnet50": _ResNet50,
    "vgg19": lambda: _Vgg(3, (2, 2, 4, 4, 4), (512 * 7 * 7, 4096, 4096)),
    "vggish": lambda: _Vgg(1, (1, 1, 2, 2), (512 * 6 * 4, 4096, 4096, 128)),
}


def with_weights(name: str, path: Path) -> nn.Module:
    with torch.device("meta"):  # only shapes, since every value is about to be replaced
        network = _NETWORKS[name]()
    given, wanted = {}, network.state_dict()
    for key, tensor in _tensors(path).items():
        layer, _, part = key.removeprefix("module.").rpartition(".")
        if layer not in _HEADS and not layer.startswith("pproc"):
            given[f"{_DENSE.get(layer, layer)}.{part}"] = tensor
    # Older files lack these counts, which are not used.
    given |= {key: torch.zeros(()) for key in wanted if key.endswith("num_batches_tracked")}
    odd = given.keys() ^ wanted.keys() or {
        k for k in given if given[k].numel() != wanted[k].numel()
    }
    if odd:
        raise StresslabError(
            f"{path} does not hold {EMBEDDERS[name].title}’s weights ({min(odd)} does not fit);"
            f" give those of {EMBEDDERS[name].makers}."
        )
    if not all(tensor.isfinite().all() for tensor in given.values()):
        raise StresslabError(f"{path} holds weights that are not numbers; get it again.")
    shaped = {key: given[key].reshape(like.shape).to(like.dtype) for key, like in wanted.items()}
    network.load_state_dict(shaped, assign=True)
    return network.eval()


def converted(name: str, path: Path) -> bytes:
    return as_onnx(with_weights(name, path), torch.zeros(2, *EMBEDDERS[name].shape), ["embedding"])


def _tensors(path: Path) -> Mapping[str, Tensor]:
    """Nothing in the file is run: PyTorch's own kind is read for its tensors alone."""
    try:
        if path.suffix.lower() == ".safetensors":
            return dict(safetensors.torch.load_file(path))
        saved = torch.load(path, map_location="cpu", weights_only=True)
        return {key: value.detach() for key, value in saved.get("state_dict", saved).items()}
    except Exception as error:  # a wrong or cut file fails in PyTorch's reader in many ways
        raise StresslabError(f"{path} is no whole file of weights; get it again.") from error


def _normalised(inputs: int, outputs: int, width: int, stride: int = 1) -> list[nn.Module]:
    convolution = nn.Conv2d(inputs, outputs, width, stride, width // 2, bias=False)
    return [convolution, nn.BatchNorm2d(outputs)]
