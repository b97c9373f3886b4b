from .assignment import assign
from .belief import combine
from .decision import Fusion

__all__ = ["Fusion", "assign", "combine"]
