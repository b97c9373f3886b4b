from .calibration import Calibration, Scores
from .cosine import CosineScorer
from .gallery import read_gallery
from .gmm_ubm import GmmUbmScorer
from .ivector import PldaScorer, WccnScorer

__all__ = [
    "Calibration",
    "CosineScorer",
    "GmmUbmScorer",
    "PldaScorer",
    "Scores",
    "WccnScorer",
    "read_gallery",
]
