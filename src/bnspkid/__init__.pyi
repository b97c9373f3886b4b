from . import diarization, evaluation, features, fusion, modeling, report, testing, voice
from .archive.archive import Archive
from .core.audio import Audio, Utterance
from .core.corrections import Correction
from .core.errors import BnspkidError, InputError, ModelError
from .core.names import Person
from .core.result import Evidence, Result, Speaker
from .core.stages import Case, Transcript
from .core.timeline import Caption, Turn, Word
from .experiments.calibration import calibrate
from .experiments.runner import run_recipe
from .experiments.verification import verify
from .formats.audio import read_audio
from .pipeline.api import computing, diarize, identify, name
from .pipeline.comparison import Evaluation, evaluate
from .pipeline.config import load_config
from .pipeline.embedding import embed
from .pipeline.enrolment import Gallery
from .pipeline.show import Show

__version__: str
__all__ = [
    "Archive",
    "Audio",
    "BnspkidError",
    "Caption",
    "Case",
    "Correction",
    "Evaluation",
    "Evidence",
    "Gallery",
    "InputError",
    "ModelError",
    "Person",
    "Result",
    "Show",
    "Speaker",
    "Transcript",
    "Turn",
    "Utterance",
    "Word",
    "calibrate",
    "computing",
    "diarization",
    "diarize",
    "embed",
    "evaluate",
    "evaluation",
    "features",
    "fusion",
    "identify",
    "load_config",
    "modeling",
    "name",
    "read_audio",
    "report",
    "run_recipe",
    "testing",
    "verify",
    "voice",
]
