"""Running a saved ONNX graph."""

import os
from typing import Any

# ONNX Runtime reports to Microsoft as it starts, before any call can stop it.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")


def open_session(graph: bytes, threads: int) -> Any:
    """With 0 threads it uses every core."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
