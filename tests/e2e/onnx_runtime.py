"""Runs in build/test-env. For each MODEL, takes MODEL.in.npy through it into MODEL.out.npy."""

import sys

import numpy as np
import onnxruntime

onnxruntime.set_default_logger_severity(3)
options = onnxruntime.SessionOptions()
options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
options.intra_op_num_threads = 1
for path in sys.argv[1:]:
    session = onnxruntime.InferenceSession(path, options)
    results = [session.run(None, {"x": one})[0] for one in np.load(f"{path}.in.npy")]
    np.save(f"{path}.out.npy", results)
