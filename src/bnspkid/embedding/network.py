"""Running an ONNX network, on the device of the run."""

import threading
from collections.abc import Callable, Hashable
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

from numpy.typing import NDArray

from bnspkid.core.errors import ModelError
from bnspkid.core.runtime import onnx_runtime, runtime
from bnspkid.storage.digests import file_digest
from bnspkid.storage.hub import first_line

T = TypeVar("T")

_PROVIDERS = {
    "cpu": ("CPUExecutionProvider", {}),
    # By default CUDA rounds products to ten bits, and times every kernel for each new length.
    "cuda": ("CUDAExecutionProvider", {"use_tf32": "0", "cudnn_conv_algo_search": "HEURISTIC"}),
}
_loading = threading.Lock()


class Network:
    """A file's network, or a graph made from it. Threads may share it; a call uses one core."""

    def __init__(self, path: Path, graph: bytes | None = None) -> None:
        self.path = path
        self._session = _open(path, graph)
        self.metadata: dict[str, str] = self._session.get_modelmeta().custom_metadata_map
        self.inputs: dict[str, list] = {
            port.name: port.shape for port in self._session.get_inputs()
        }

    def __call__(self, *inputs: NDArray) -> NDArray:
        """Take the inputs in the graph's order, and return its last output."""
        try:
            return self._session.run(None, dict(zip(self.inputs, inputs, strict=True)))[-1]
        except Exception as error:  # the runtime's errors have no common base
            raise ModelError(f"{self.path}: can't be run ({first_line(error)})") from error


def load_once(load: Callable[..., T], path: Path, *options: Hashable) -> T:
    """Return `load(path, *options)`, kept for as long as the file and the device are the same."""
    if not path.exists():
        raise ModelError(f"{path}: no such model file")
    with _loading:
        return _loaded(load, path, options, file_digest(path), runtime().device)


@lru_cache(maxsize=4)
def _loaded(load: Callable[..., Any], path: Path, options: tuple, *_: str) -> Any:
    return load(path, *options)


def _open(path: Path, graph: bytes | None) -> Any:
    onnxruntime = onnx_runtime()
    provider, settings = _PROVIDERS[runtime().device]
    no_gpu = ModelError("no CUDA GPU can be used: install the `gpu` extra, or use --device cpu")
    if provider not in onnxruntime.get_available_providers():
        raise no_gpu
    if runtime().device == "cuda":  # from NVIDIA's wheels, which are on no library path
        onnxruntime.preload_dlls()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # threads share out the inputs, so sums keep their order
    options.enable_mem_pattern = False  # it would be planned anew for every input length
    options.log_severity_level = 4
    try:
        session = onnxruntime.InferenceSession(
            graph or path, options, [provider], [settings], enable_fallback=False
        )
    except Exception as error:
        raise ModelError(f"{path}: can't be loaded as ONNX ({first_line(error)})") from error
    if provider not in session.get_providers():  # the runtime drops one that fails to start
        raise no_gpu
    return session
