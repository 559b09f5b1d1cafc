"""Writing the network as an int8 ONNX file."""

import tempfile
from pathlib import Path

import onnx
import torch
from onnxruntime.quantization import quantize_dynamic

from shelftalk.language.reading.proposals import Hint
from shelftalk.storage import digest
from training.network import Network


def export(network: Network, path: Path) -> None:
    inputs = torch.ones(1, 9, dtype=torch.int64), torch.zeros(1, 9, len(Hint))
    with tempfile.TemporaryDirectory() as folder:
        exact = Path(folder, "exact.onnx")
        torch.onnx.export(
            network.eval(),
            inputs,
            exact,
            input_names=["ids", "hints"],
            output_names=["outputs"],
            dynamic_axes={name: {1: "pieces"} for name in ("ids", "hints", "outputs")},
            opset_version=20,
            dynamo=False,
        )
        # Seven bits, since eight overflow on processors without VNNI.
        quantize_dynamic(
            exact, path, per_channel=True, reduce_range=True, nodes_to_exclude=["/hints/MatMul"]
        )
    model = onnx.load(path)
    onnx.helper.set_model_props(model, {"version": digest(path.read_bytes())})
    onnx.save(model, path)
