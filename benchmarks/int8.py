"""How far two processors can differ on a saved model: `int8.py MODEL CORPUS`.

Another processor is imitated by switching off ONNX Runtime's fused operators, which changes the order of
every sum in floats, as other vector instructions do.
"""

import sys

import numpy as np
import onnxruntime

import brickbat
from brickbat.corpora.loading import load_corpus

TEXTS = 500

if __name__ == "__main__":
    model, texts = brickbat.load(sys.argv[1]).model_, load_corpus(sys.argv[2]).texts[:TEXTS]
    usual = model.predict(texts)
    alone = np.vstack([model.predict([text]).probabilities for text in texts[:50]])
    print(f"alone against in a batch: at most {np.abs(alone - usual.probabilities[:50]).max():.1e}")
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    for graph in (it.graph for member in model.members for it in member.models if hasattr(it, "graph")):
        graph.session = onnxruntime.InferenceSession(graph.content, options)
    other = model.predict(texts)
    gaps = np.abs(other.probabilities - usual.probabilities).max(axis=1)
    changed = (other.chosen != usual.chosen).sum()
    print(
        f"other operators: mean {gaps.mean():.4f}, "
        f"at most {gaps.max():.4f}; {changed} of {len(texts)} labels change"
    )
