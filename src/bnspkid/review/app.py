"""What the server answers: the pages, their sound and picture, and corrections sent back."""

import io
import threading
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from urllib.parse import quote

from flask import Flask, abort, request, send_file
from flask.typing import ResponseReturnValue
from pydantic import ConfigDict, TypeAdapter, ValidationError
from werkzeug.exceptions import HTTPException

from bnspkid.core.corrections import Correction, current_user
from bnspkid.core.errors import BnspkidError, InputError
from bnspkid.core.result import Result
from bnspkid.core.timeline import Span
from bnspkid.formats.audio import AudioFile, encode_opus
from bnspkid.formats.plain import MAX_BYTES, between
from bnspkid.report.media import Media, probe, shots, stills_of
from bnspkid.report.page import describe, identity, page_of
from bnspkid.review.stores import Store


@dataclass(frozen=True)
class _Post:
    identity: str
    corrections: list[Correction]


def page_path(name: str | None) -> str:
    """Return where a show's page is, or with None the overview, as in an archive's folder."""
    return "index.html" if name is None else f"shows/{quote(name)}.html"


def make_app(store: Store) -> Flask:
    views = _Views(store)
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = MAX_BYTES
    app.json.sort_keys = False  # type: ignore[attr-defined]
    app.get("/index.html")(views.overview)
    app.get("/shows/<path:name>.html")(views.page)
    app.post("/shows/<path:name>.html")(views.correct)
    app.get("/recordings/<path:name>")(views.recording)
    app.get("/sounds/<path:name>")(views.sound)
    app.get("/stills/<path:name>")(views.still)
    app.register_error_handler(BnspkidError, lambda error: _refusal(str(error), 409))
    app.register_error_handler(HTTPException, lambda error: _refusal(error.description, error.code))
    return app


class _Views:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._lock = threading.Lock()  # one request at a time reads or writes the store
        self._recordings: dict[str, Path] = {}  # of the shows that have been opened

    def overview(self) -> ResponseReturnValue:
        if self._store.overview is None or not self._store.overview.is_file():
            abort(404)
        return send_file(self._store.overview)

    def page(self, name: str) -> ResponseReturnValue:
        with self._lock:
            result, elsewhere = self._store.result(name), self._store.elsewhere(name)
        root = "../" * (name.count("/") + 1)
        overview = root + page_path(None) if self._store.overview else None
        media = self._media(name, result, root)
        return page_of(result, media, overview, elsewhere, user=current_user())

    def correct(self, name: str) -> ResponseReturnValue:
        post = _parsed(request.get_data())
        with self._lock:
            if post.identity != identity(self._store.result(name)):
                raise InputError(
                    f"{name} was analysed again or replaced. Reload the page, "
                    "which will offer to apply your corrections."
                )
            taken = self._store.take(name, post.corrections)
            result, elsewhere = self._store.result(name), self._store.elsewhere(name)
        return {
            "content": describe(result, elsewhere),
            "conflicts": [conflict.reason for conflict in taken.conflicts],
            "notes": taken.notes,
        }

    def recording(self, name: str) -> ResponseReturnValue:
        return send_file(self._path(name))

    def sound(self, name: str) -> ResponseReturnValue:
        path = self._path(name)
        return send_file(io.BytesIO(_opus(path, path.stat().st_mtime_ns)), "audio/ogg")

    def still(self, name: str) -> ResponseReturnValue:
        start, end = (request.args.get(edge, 0.0, type=float) for edge in ("start", "end"))
        between(start, end)
        (jpeg,) = stills_of(self._path(name), [Span(start, end)])
        return send_file(io.BytesIO(jpeg), "image/jpeg")

    def _media(self, name: str, result: Result, root: str) -> Media:
        """Offer the recording as it is, then its sound in a form that every browser plays."""
        if not result.audio or not (found := probe(path := Path(result.audio).absolute())):
            return Media()
        self._recordings[name] = path
        kinds = ("recordings", "sounds") if found.is_playable else ("sounds",)
        url = f"{root}stills/{quote(name)}"
        stills = [
            {"start": s.start, "end": s.end, "url": f"{url}?start={s.start}&end={s.end}"}
            for s in (shots(result) if found.has_picture else ())
        ]
        return Media([f"{root}{kind}/{quote(name)}" for kind in kinds], stills)

    def _path(self, name: str) -> Path:
        path = self._recordings.get(name)
        return path if path and path.is_file() else abort(404)


@lru_cache(maxsize=4)
def _opus(path: Path, modified: int) -> bytes:
    return encode_opus(AudioFile(path))


def _parsed(body: bytes) -> _Post:
    """Refuse what would leave a result that can't be read again."""
    try:
        (post,) = TypeAdapter(list[_Post], config=ConfigDict(allow_inf_nan=False)).validate_json(
            b"[" + body + b"]"
        )
    except (ValidationError, ValueError):
        abort(400, "These are not corrections.")
    for correction in post.corrections:
        for span in filter(None, (correction.span, *correction.speaker, *correction.to)):
            between(span.start, span.end)
        if correction.kind == "name" and not correction.text.strip():
            abort(400, "A name is blank.")
    return post


def _refusal(message: str, status: int) -> ResponseReturnValue:
    if request.method == "POST":
        return {"error": message}, status
    return message, status, {"Content-Type": "text/plain; charset=utf-8"}
