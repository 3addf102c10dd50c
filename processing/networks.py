"""Running trained networks, with ONNX Runtime's reports to its makers turned off."""

import os
from importlib.util import find_spec
from typing import Any

from study.errors import StresslabError

CORES = os.cpu_count() or 1


def load_network(network: bytes) -> Any:
    """The only place that may import ONNX Runtime: it reads this switch once, as it loads."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # Windows' own event log does not obey the switch
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # callers spread whole blocks or files over the cores
    options.log_severity_level = 3
    try:
        return onnxruntime.InferenceSession(network, options, ["CPUExecutionProvider"])
    except Exception as error:  # its errors have no base class of their own
        raise ValueError("its network is damaged") from error


def has_torch() -> bool:
    return all(map(find_spec, ("torch", "onnxscript", "safetensors", "huggingface_hub")))


def require_torch(purpose: str) -> None:
    if not has_torch():
        raise StresslabError(
            f"{purpose} needs PyTorch, which is not installed; run “python packaging/run.py deep”"
            " once, or install Stresslab with its “deep” extra."
        )
