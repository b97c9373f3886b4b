import pytest

from bnspkid.core.errors import ModelError
from bnspkid.core.runtime import running
from bnspkid.formats import table
from bnspkid.formats.audio import read_audio
from bnspkid.text.whisper import weights
from bnspkid.text.whisper.tokenizer import Tokenizer


@pytest.fixture(scope="session")
def tiny_folder():
    """The makers' smallest model, as transformers saves it."""
    try:
        for name in ("config.json", "generation_config.json", "tokenizer.json"):
            weights._require("openai/whisper-tiny", name)
        return weights._require("openai/whisper-tiny", "model.safetensors").parent
    except ModelError:
        pytest.skip("needs openai/whisper-tiny from the hub")


@pytest.fixture(scope="session")
def tokenizer(tiny_folder):
    return Tokenizer(tiny_folder / "tokenizer.json")


@pytest.fixture(scope="module")
def audio(examples):
    return read_audio(examples / "newscast.opus")


@pytest.fixture(scope="module")
def turns(examples):
    return table.read(examples / "newscast.rttm")[0].turns


@pytest.fixture(autouse=True)
def one_thread():
    with running(threads=1):
        yield
