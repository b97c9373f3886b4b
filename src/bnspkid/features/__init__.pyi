from .cepstra import deltas, lfcc, log_energy, mfcc, plp
from .energy import select_speech
from .frontend import Cepstra
from .normalisation import standardise, standardise_sliding, warp
from .spectrum import filterbank

__all__ = [
    "Cepstra",
    "deltas",
    "filterbank",
    "lfcc",
    "log_energy",
    "mfcc",
    "plp",
    "select_speech",
    "standardise",
    "standardise_sliding",
    "warp",
]
