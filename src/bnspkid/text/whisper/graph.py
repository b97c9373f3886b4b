"""A graph whose weights lie in a file beside it, so that the runtime can map them into memory."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from bnspkid.embedding.graph import Graph

_INLINE = 1024  # bytes; the runtime can't read shapes and axes from another file
_PAGE = 1 << 16  # large weights start on a page


class MappedGraph(Graph):
    def __init__(self, path: Path) -> None:
        super().__init__(opset=20)
        self._path, self._weights = path, path.with_suffix(".weights")
        self._weights.write_bytes(b"")

    __call__ = Graph.add

    def reshape(self, value: str, *shape: int) -> str:
        return self.add("Reshape", value, np.array(shape, np.int64))

    def save(self, outputs: Mapping[str, str]) -> None:
        self._path.write_bytes(self.serialize(outputs))

    def _tensor(self, value: Any) -> Any:
        tensor = super()._tensor(value)
        if (size := len(content := tensor.raw_data)) > _INLINE:
            with self._weights.open("ab") as file:
                file.write(bytes(-file.tell() % _PAGE if size > _PAGE else 0))
                place = self._weights.name, file.tell(), size
                self._onnx.external_data_helper.set_external_data(tensor, *place)
                file.write(content + bytes(-size % 64))
            tensor.ClearField("raw_data")
        return tensor
