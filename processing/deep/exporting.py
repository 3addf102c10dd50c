"""From PyTorch to ONNX."""

import logging
import warnings
from collections.abc import Sequence

import torch
from torch import Tensor, nn


def as_onnx(network: nn.Module, sample: Tensor, outputs: Sequence[str]) -> bytes:
    """It takes any number of rows like the sample's, which must have more than one."""
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):  # the exporter's, about its own parts
        model = torch.onnx.export(
            network.cpu().eval(),
            (sample,),
            input_names=["rows"],
            output_names=list(outputs),
            dynamic_shapes=({0: "count"},),
            verbose=False,
        ).model_proto
    graph = model.graph
    # The exporter notes where each part came from, with this computer's paths.
    for part in (model, graph, *graph.node, *graph.input, *graph.output, *graph.value_info):
        del part.metadata_props[:]
    return bytes(model.SerializeToString())
