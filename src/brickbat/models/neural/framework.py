"""TensorFlow and Keras, imported quietly and safely beside torch."""

import contextlib
import logging
import os
from importlib import import_module
from importlib.util import find_spec

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")
os.environ["KERAS_BACKEND"] = "tensorflow"

if find_spec("triton"):  # CUDA builds of torch load it late, and after TensorFlow that crashes.
    import_module("triton")

tf = import_module("tensorflow")
keras = import_module("keras")
tf2onnx = import_module("tf2onnx")

for name in ("tensorflow", "tf2onnx"):
    logging.getLogger(name).setLevel(logging.ERROR)

# These are refused once the caller's own program has started TensorFlow, and then its choices stand.
with contextlib.suppress(RuntimeError):
    tf.config.set_visible_devices([], "GPU")  # The networks are small, and the transformers need its memory.
    tf.config.threading.set_intra_op_parallelism_threads(1)
    tf.config.threading.set_inter_op_parallelism_threads(1)
