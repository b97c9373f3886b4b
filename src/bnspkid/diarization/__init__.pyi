from .bic import cluster_bic, segment_bic
from .classic import BicDiarizer
from .clr import cluster_clr
from .frames import read_cepstra
from .gender import GmmGenderDetector
from .ilp import IlpDiarizer
from .neural import NeuralDiarizer
from .overlap import detect_overlap
from .resegmentation import resegment
from .sound import classify_sound, detect_speech

__all__ = [
    "BicDiarizer",
    "GmmGenderDetector",
    "IlpDiarizer",
    "NeuralDiarizer",
    "classify_sound",
    "cluster_bic",
    "cluster_clr",
    "detect_overlap",
    "detect_speech",
    "read_cepstra",
    "resegment",
    "segment_bic",
]
