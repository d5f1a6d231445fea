"""Turn RoBERTa's safetensors into ONNX graphs of its layers, with 8-bit weights and no PyTorch."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from safetensors import safe_open

HEADS = 12
FIRST_POSITION = 2  # RoBERTa keeps the first two for padding
# With 127, sums overflow on processors that lack VNNI, and scores would differ by machine.
LARGEST_WEIGHT = 63
FUSED = "com.microsoft"


class _Graph:
    def __init__(self, weights: Any, changes: Mapping[str, np.ndarray]) -> None:
        self.weights, self.changes = weights, changes
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def weight(self, name: str) -> np.ndarray:
        return self.weights.get_tensor(f"roberta.{name}")

    def add(self, operator: str, *inputs: str | np.ndarray, **attributes: Any) -> str:
        output = f"node{len(self.nodes)}"
        names = [self._constant(item) if isinstance(item, np.ndarray) else item for item in inputs]
        self.nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def _constant(self, array: np.ndarray) -> str:
        self.constants.append(numpy_helper.from_array(array, f"constant{len(self.constants)}"))
        return self.constants[-1].name

    def embeddings(self) -> str:
        words = self.add(
            "Gather", self.weight("embeddings.word_embeddings.weight").astype(np.float16), "ids"
        )
        positions = self.weight("embeddings.position_embeddings.weight")[FIRST_POSITION:]
        positions = positions + self.weight("embeddings.token_type_embeddings.weight")
        words = self.add("Cast", words, to=TensorProto.FLOAT)
        return self.normalise(words, self.add("Gather", positions, "positions"), "embeddings")

    def normalise(self, states: str, skipped: str, name: str) -> str:
        scale = self.weight(f"{name}.LayerNorm.weight")
        shift = self.weight(f"{name}.LayerNorm.bias")
        return self.add(
            "SkipLayerNormalization", states, skipped, scale, shift, domain=FUSED, epsilon=1e-5
        )

    def dense(self, states: str, name: str) -> str:
        """Each token is scaled apart: a few have huge activations, which would flatten all the
        others.
        """
        matrix = self.weight(f"{name}.weight").T
        if self.changes:
            matrix = matrix + (self.changes[f"{name}.up"] @ self.changes[f"{name}.down"]).T
        steps = np.abs(matrix).max(axis=0) / LARGEST_WEIGHT
        whole = np.round(matrix / steps).astype(np.int8)
        size = self.add("ReduceMax", self.add("Abs", states), axes=[-1])
        scaled = self.add("Div", states, size)
        product = self.add("DynamicQuantizeMatMul", scaled, whole, steps, domain=FUSED)
        return self.add("Add", self.add("Mul", product, size), self.weight(f"{name}.bias"))

    def layer(self, states: str, name: str) -> str:
        parts = [
            self.dense(states, f"{name}.attention.self.{part}")
            for part in ("query", "key", "value")
        ]
        attended = self.add("MultiHeadAttention", *parts, domain=FUSED, num_heads=HEADS)
        attended = self.dense(attended, f"{name}.attention.output.dense")
        states = self.normalise(attended, states, f"{name}.attention.output")
        inner = self.add("Gelu", self.dense(states, f"{name}.intermediate.dense"), domain=FUSED)
        return self.normalise(self.dense(inner, f"{name}.output.dense"), states, f"{name}.output")


def convert(safetensors: Path, target: Path, layers: int) -> None:
    """The graph takes `ids` and `positions`, and gives each layer's states."""
    with safe_open(safetensors, "numpy") as weights:
        graph = _Graph(weights, {})
        states = [graph.embeddings()]
        for number in range(layers):
            states.append(graph.layer(states[-1], f"encoder.layer.{number}"))
    inputs = [
        helper.make_tensor_value_info(name, TensorProto.INT64, [1, "tokens"])
        for name in ("ids", "positions")
    ]
    _write(graph, inputs, states[1:], target)


def convert_tuned(
    safetensors: Path, target: Path, layers: range, changes: Mapping[str, np.ndarray]
) -> None:
    """These layers, with low-rank changes to their matrices.

    The graph takes the `states` of the layer below.
    """
    with safe_open(safetensors, "numpy") as weights:
        graph, states = _Graph(weights, changes), ["states"]
        for number in layers:
            states.append(graph.layer(states[-1], f"encoder.layer.{number}"))
    _write(graph, [_states(states[0])], states[1:], target)


def _states(name: str) -> onnx.ValueInfoProto:
    return helper.make_tensor_value_info(name, TensorProto.FLOAT, [1, "tokens", None])


def _write(
    graph: _Graph, inputs: list[onnx.ValueInfoProto], outputs: list[str], target: Path
) -> None:
    model = helper.make_model(
        helper.make_graph(
            graph.nodes, "encoder", inputs, [*map(_states, outputs)], graph.constants
        ),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(FUSED, 1)],
        ir_version=9,
    )
    target.write_bytes(model.SerializeToString())
