"""Who speaks when in radio and TV, by name."""

import os

import lazy_loader

__version__ = "0.2.0"

# These libraries read their switch when they load, so it is set before any of them can.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("PYANNOTE_METRICS_ENABLED", "0")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

# The public names, listed in __init__.pyi, load on first use: `import bnspkid` stays quick.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
