"""Model files from the Hugging Face hub: downloaded once, then used with no network call."""

import io
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from bnspkid.core.errors import InputError, ModelError
from bnspkid.core.runtime import runtime
from bnspkid.storage.digests import file_digest
from bnspkid.storage.folders import cache_folder, cache_root

T = TypeVar("T")

PATIENCE: Any = (3.0, 20.0)  # seconds to connect, and to be answered
RETRY_AFTER = 24 * 3600  # seconds for which a refusal of the default voice is remembered
WAITS = (1.0, 2.0, 5.0, 10.0)  # seconds before each new try, while the hub is busy or failing
_ILLUSTRATIONS = (".md", ".png", ".gif", ".wav", ".flac")


class Refusal(ModelError):
    """The hub answered that a file can't be had, so asking again soon is pointless."""


class HubFile(NamedTuple):
    """A file pinned to its content."""

    repository: str
    filename: str
    revision: str
    sha256: str

    def fetch(self) -> Path:
        return fetch(self.repository, self.filename, revision=self.revision, sha256=self.sha256)


CAMPPLUS = HubFile(
    "csukuangfj/speaker-embedding-models",
    "3dspeaker_speech_campplus_sv_zh_en_16k-common_advanced.onnx",
    "0743f301363dec56491a490f6d6cbc9d67f9a3bf",
    "aa3cfc16963a10586a9393f5035d6d6b57e98d358b347f80c2a30bf4f00ceba2",
)
SEGMENTATION = HubFile(
    "onnx-community/pyannote-segmentation-3.0",
    "onnx/model.onnx",
    "733a93b6473d019a773298e08cefa686894b1854",
    "057ee564753071c0b09b5b611648b50ac188d50846bff5f01e9f7bbf1591ea25",
)


def fetch(
    repository: str, filename: str, *, revision: str | None = None, sha256: str | None = None
) -> Path:
    """Return the local copy of a file of a hub repository, downloading it the first time."""
    path = _snapshot(repository, revision) / filename
    if not path.is_file():
        path = _download(repository, filename, revision)
    if sha256 is not None and file_digest(path) != sha256:
        with suppress(OSError):  # the cache may be read-only
            path.resolve().unlink()
            path.unlink()
        raise ModelError(f"{path}: has the wrong SHA-256; run again to download it anew")
    return path


def fetch_voice_model(name: str) -> Path:
    """Return the ONNX file named `owner/repo/file.onnx`, or the only one of `owner/repo`."""
    repository, filename = _parse(name)
    return fetch(repository, filename or _only_network(repository))


def fetch_folder(model: Path | str, index: str) -> Path:
    """Return a local folder as it is, or the copy of a whole repository. Both must hold `index`."""
    if Path(model).expanduser().is_dir():
        if not (Path(model).expanduser() / index).is_file():
            raise ModelError(f"{model}: holds no {index}; give the model's own folder")
        return Path(model).expanduser()
    repository = Path(model).as_posix()
    if _parse(repository)[1]:
        raise ModelError(f"{model}: neither a folder nor a hub name such as owner/repo")
    if not (_snapshot(repository, None) / index).is_file():
        for name in _listing(repository):
            if name != index and not name.endswith(_ILLUSTRATIONS):
                fetch(repository, name)
    return fetch(repository, index).parent  # comes last, so that it marks a complete copy


def fetch_default_voice_model(*, insist: bool = False) -> Path:
    """Return the hub's CAM++. After a refusal, fail at once for a day, unless told to insist.

    A fault that may pass, such as a busy hub or a lost network, is not remembered.
    """
    refusal = cache_root() / "hub" / "campplus.refused"
    cached = (_snapshot(CAMPPLUS.repository, CAMPPLUS.revision) / CAMPPLUS.filename).is_file()
    recent = refusal.exists() and time.time() - refusal.stat().st_mtime < RETRY_AFTER
    if recent and not (cached or insist):
        raise Refusal(f"{CAMPPLUS.repository} was refused when last tried; run `bnspkid fetch`")
    try:
        return CAMPPLUS.fetch()
    except Refusal:
        with suppress(InputError, OSError):  # the cache may be read-only
            (cache_folder("hub") / refusal.name).touch()
        raise


def first_line(error: Exception) -> str:
    """Shorten a library's error to what fits in one of ours."""
    return str(error).strip().partition("\n")[0] or type(error).__name__


def _parse(name: str) -> tuple[str, str]:
    parts = name.split("/")
    if len(parts) < 2 or any(part in ("", ".", "..") for part in parts):
        raise ModelError(f"{name}: neither a local model nor a hub name such as owner/repo")
    return "/".join(parts[:2]), "/".join(parts[2:])


def _snapshot(repository: str, revision: str | None) -> Path:
    """Find a revision in the hub's documented cache layout; its own look-up is slow to import."""
    from huggingface_hub import constants

    folder = Path(constants.HF_HUB_CACHE, f"models--{repository.replace('/', '--')}")
    branch = folder / "refs" / (revision or "main")
    return (
        folder
        / "snapshots"
        / (branch.read_text("ascii").strip() if branch.is_file() else branch.name)
    )


def _only_network(repository: str) -> str:
    snapshot = _snapshot(repository, None)
    files = [path.relative_to(snapshot).as_posix() for path in snapshot.rglob("*.onnx")]
    files = files or [name for name in _listing(repository) if name.endswith(".onnx")]
    if len(files) != 1:
        example = min(files, default="FILE.onnx")
        raise ModelError(
            f"{repository} holds {len(files)} ONNX files; name one, as in {repository}/{example}"
        )
    return files[0]


def _listing(repository: str) -> list[str]:
    from huggingface_hub import HfApi

    info = _asked(repository, lambda: HfApi().model_info(repository, timeout=PATIENCE))
    return [file.rfilename for file in info.siblings or []]


def _download(repository: str, filename: str, revision: str | None) -> Path:
    import huggingface_hub as hub

    def download() -> Any:
        # Asked first because with no network the download retries for long, whatever its timeout.
        url = hub.hf_hub_url(repository, filename, revision=revision)
        hub.get_hf_file_metadata(url, timeout=PATIENCE)
        bar = _progress_bar(f"Downloading {repository}")
        return hub.hf_hub_download(repository, filename, revision=revision, tqdm_class=bar)

    return Path(_asked(f"{repository}/{filename}", download))


def _asked(what: str, ask: Callable[[], T]) -> T:
    """Ask the hub, again if it is busy, and turn its client's many errors into one line."""
    waits = iter(WAITS)
    while True:
        try:
            return ask()
        except Exception as error:
            status = getattr(getattr(error, "response", None), "status_code", 0)
            busy = status in (408, 429) or status >= 500
            if busy and (wait := next(waits, None)) is not None:
                time.sleep(wait)
                continue
            reason = f"the hub answers {status}" if status else first_line(error)
            advice = "try again later" if busy else "check the name, your access and the network"
            raise (Refusal if status >= 400 and not busy else ModelError)(
                f"{what} can't be downloaded ({reason}); {advice}, or give the path of a local copy"
            ) from error


def _progress_bar(task: str) -> Any:
    """Return a tqdm class that reports bytes to the run's progress hook, if there is one."""
    from tqdm import tqdm

    report = runtime().progress
    if report is None:
        return None
    furthest, whole = -1, 0

    def display(bar: Any, *_: object, **__: object) -> None:
        # A download through Xet has two bars, for the bytes that arrive and the bytes written.
        nonlocal furthest, whole
        whole = max(whole, bar.total or 0)
        if bar.n > furthest:
            furthest = int(bar.n)
            report(task, furthest, max(whole, furthest) if whole else None)

    def start(bar: Any, *, total: int | None = None, initial: int = 0, **_: object) -> None:
        tqdm.__init__(bar, total=total, initial=initial, file=io.StringIO())

    return type("Reporter", (tqdm,), {"__init__": start, "display": display})
