"""Write an ONNX graph node by node, with its weights in a file beside it."""

from collections.abc import Mapping, Sequence
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper

Value = str | NDArray  # the name of a tensor in the graph, or a constant

_CONTRIBUTED = {"MatMulIntegerToFloat", "MultiHeadAttention", "BiasGelu"}
_OPSETS = {"": 20, "com.microsoft": 1}
_INLINE = 1024  # bytes; the runtime can't read shapes and axes from another file
_PAGE = 1 << 16  # weights start on a page, so that they can be mapped into memory


class Graph:
    def __init__(self, path: Path) -> None:
        self._path, self._weights = path, path.with_suffix(".weights")
        self._weights.write_bytes(b"")
        self._names = (f"t{number}" for number in count())
        self._inputs: list[onnx.ValueInfoProto] = []
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def input(self, name: str, kind: type, shape: Sequence[int | str]) -> str:
        element = helper.np_dtype_to_tensor_dtype(np.dtype(kind))
        self._inputs.append(helper.make_tensor_value_info(name, element, shape))
        return name

    def __call__(self, operator: str, *inputs: Value, **attributes: Any) -> str:
        """Add a node, and return the name of its output."""
        return self.several(operator, 1, *inputs, **attributes)[0]

    def several(self, operator: str, outputs: int, *inputs: Value, **attributes: Any) -> list[str]:
        given = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        made = [next(self._names) for _ in range(outputs)]
        domain = "com.microsoft" if operator in _CONTRIBUTED else ""
        self._nodes.append(helper.make_node(operator, given, made, domain=domain, **attributes))
        return made

    def reshape(self, value: str, *shape: int) -> str:
        return self("Reshape", value, np.array(shape, np.int64))

    def save(self, outputs: Mapping[str, str]) -> None:
        """Write the graph; `outputs` maps the names that callers use to the graph's own."""
        renamed = [helper.make_node("Identity", [own], [name]) for name, own in outputs.items()]
        ports = [helper.make_empty_tensor_value_info(name) for name in outputs]
        graph = helper.make_graph(
            [*self._nodes, *renamed], self._path.stem, self._inputs, ports, self._constants
        )
        opsets = [helper.make_opsetid(*pair) for pair in _OPSETS.items()]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=9)
        self._path.write_bytes(model.SerializeToString())

    def _constant(self, array: NDArray) -> str:
        tensor = onnx.numpy_helper.from_array(np.asarray(array), next(self._names))
        if array.nbytes > _INLINE:
            with self._weights.open("ab") as file:
                if array.nbytes > _PAGE:
                    file.write(bytes(-file.tell() % _PAGE))
                onnx.external_data_helper.set_external_data(
                    tensor, self._weights.name, file.tell(), array.nbytes
                )
                file.write(tensor.raw_data + bytes(-array.nbytes % 64))
            tensor.ClearField("raw_data")
        self._constants.append(tensor)
        return str(tensor.name)
