"""Running trained networks, with ONNX Runtime's reports to its makers turned off."""

import os
from pathlib import Path
from typing import Any

CORES = os.cpu_count() or 1


def load_network(path: Path) -> Any:
    """The only place that may import ONNX Runtime: it reads this switch once, as it loads."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # Windows' own event log does not obey the switch
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # callers spread whole blocks or files over the cores
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(path.read_bytes(), options, ["CPUExecutionProvider"])
