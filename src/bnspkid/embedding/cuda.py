"""CUDA's libraries as NVIDIA's wheels install them, which is on no library path."""

import ctypes
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path


@cache
def preload_cublas_12() -> None:
    """Load the cuBLAS that CTranslate2 asks for by name. ONNX Runtime has its own, of CUDA 13."""
    with suppress(metadata.PackageNotFoundError):  # then the system's may do
        files = metadata.files("nvidia-cublas-cu12") or []
        for stem in ("libcublasLt.so", "cublasLt64", "libcublas.so", "cublas64"):
            for file in files:
                if file.name.startswith(stem):
                    ctypes.CDLL(str(Path(file.locate())))
