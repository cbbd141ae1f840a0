"""Running a saved ONNX graph."""

from typing import Any


def open_session(graph: bytes, threads: int) -> Any:
    """With 0 threads it uses every core."""
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
