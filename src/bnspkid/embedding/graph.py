"""Reading the weights of an ONNX file, and writing a new graph around them.

The `onnx` package is slow to import, so a graph is built once and kept in the cache.
"""

import inspect
from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from bnspkid.core.errors import InputError, ModelError
from bnspkid.storage.atomic import write_atomically
from bnspkid.storage.digests import digest, file_digest
from bnspkid.storage.folders import cache_folder, cache_root
from bnspkid.storage.hub import first_line


@dataclass(frozen=True)
class Layer:
    """A node of a graph, with those of its inputs that are float32 constants."""

    operator: str
    weights: Sequence[NDArray]


def built_once(build: Callable[..., bytes], path: Path, *options: Hashable) -> bytes:
    """Return `build(path, *options)`, kept for as long as the file and the code are the same."""
    code = [file_digest(Path(file)) for file in (inspect.getfile(build), __file__)]
    name = f"{digest(file_digest(path), code, build.__name__, options)[:32]}.onnx"
    with suppress(OSError):
        return (cache_root() / "models" / name).read_bytes()
    graph = build(path, *options)
    with suppress(InputError):  # a read-only cache costs only time
        write_atomically(cache_folder("models") / name, graph)
    return graph


def read_layers(path: Path) -> list[Layer]:
    """Return the nodes that have weights, in the order in which they run."""
    import onnx

    def array(tensor: Any) -> NDArray | None:
        is_weight = tensor.data_type == onnx.TensorProto.FLOAT
        return onnx.numpy_helper.to_array(tensor) if is_weight else None

    try:
        graph = onnx.load(path, format="protobuf").graph
    except Exception as error:  # protobuf's and onnx's errors have no common base
        raise ModelError(f"{path}: can't be loaded as ONNX ({first_line(error)})") from error
    constants = {tensor.name: array(tensor) for tensor in graph.initializer}
    layers = []
    for node in graph.node:
        branches = [attribute.g for attribute in node.attribute if attribute.name == "then_branch"]
        for step in branches[0].node if branches else [node]:
            if step.op_type == "Constant":
                constants[step.output[0]] = array(step.attribute[0].t)
            elif step.op_type == "Identity":
                constants[step.output[0]] = constants.get(step.input[0])
            elif weights := [w for name in step.input if (w := constants.get(name)) is not None]:
                layers.append(Layer(step.op_type, weights))
    return layers


class Graph:
    """A graph under construction. Values are known by their names.

    >>> graph = Graph()
    >>> doubled = graph.add("Mul", graph.input("x", ["rows", 3]), np.float32(2))
    >>> model = graph.serialize(doubled)
    """

    def __init__(self, opset: int = 17) -> None:
        import onnx

        self._onnx, self._graph, self._opset = onnx, onnx.GraphProto(name="bnspkid"), opset

    def input(self, name: str, shape: Sequence[int | str], dtype: DTypeLike = "float32") -> str:
        """Declare an input; a string in its shape names a size that varies."""
        kind = self._onnx.helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        self._graph.input.append(self._onnx.helper.make_tensor_value_info(name, kind, shape))
        return name

    def add(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        """Apply an operator, or `domain.Operator`, to named values and to constant arrays."""
        return self.several(operator, 1, *inputs, **attributes)[0]

    def several(self, operator: str, outputs: int, *inputs: Any, **attributes: Any) -> list[str]:
        """Do as `add` does, for an operator with several outputs."""
        domain, _, name = operator.rpartition(".")
        made = [f"{name}{len(self._graph.node)}.{number}" for number in range(outputs)]
        given = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        node = self._onnx.helper.make_node(name, given, made, domain=domain, **attributes)
        self._graph.node.append(node)
        return made

    def serialize(
        self, outputs: str | Mapping[str, str], metadata: Mapping[str, str] | None = None
    ) -> bytes:
        """End the graph in one value, or in several under the names that callers will use."""
        helper = self._onnx.helper
        for name, value in ({"output": outputs} if isinstance(outputs, str) else outputs).items():
            self._graph.node.append(helper.make_node("Identity", [value], [name]))
            self._graph.output.append(helper.make_empty_tensor_value_info(name))
        opsets = [helper.make_opsetid("", self._opset), helper.make_opsetid("com.microsoft", 1)]
        model = helper.make_model(self._graph, ir_version=9, opset_imports=opsets)
        helper.set_model_props(model, dict(metadata or {}))
        return model.SerializeToString()

    def _constant(self, value: Any) -> str:
        self._graph.initializer.append(tensor := self._tensor(value))
        return tensor.name

    def _tensor(self, value: Any) -> Any:
        name = f"constant{len(self._graph.initializer)}"
        return self._onnx.numpy_helper.from_array(np.asarray(value), name)
