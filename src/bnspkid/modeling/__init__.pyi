from .bic import delta_bic, moments
from .efr import EFR
from .gmm import GMM
from .ilp import cluster_ilp
from .ivector import TotalVariability, collect
from .likelihood_ratios import LinearCalibration
from .pairs import cosine_pairs
from .plda import PLDA
from .scatter import normalise_length
from .wccn import WCCN

__all__ = [
    "EFR",
    "GMM",
    "PLDA",
    "WCCN",
    "LinearCalibration",
    "TotalVariability",
    "cluster_ilp",
    "collect",
    "cosine_pairs",
    "delta_bic",
    "moments",
    "normalise_length",
]
