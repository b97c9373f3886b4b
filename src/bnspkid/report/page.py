"""The review page: one HTML file that holds the result, the sound and its own code."""

import re
from base64 import b64encode
from collections.abc import Mapping, Sequence
from hashlib import sha256
from importlib.resources import files
from itertools import pairwise
from pathlib import Path
from typing import Any
from urllib.parse import quote

from markupsafe import Markup

from bnspkid.core.audio import Recording
from bnspkid.core.result import Result
from bnspkid.core.timeline import Word
from bnspkid.formats.document import to_document
from bnspkid.formats.segments import text_of
from bnspkid.report.lineup import Entry, extent, lineup, ticks
from bnspkid.report.templating import embedded_sound, templates

_SCRIPTS = ("dom", "corrections", "player", "timeline", "transcript", "speakers", "main")
_STYLES = ("layout", "speakers", "timeline")
_ZOOMS = (1, 2, 4, 8, 16, 32, 64)


def render_page(
    result: Result,
    recording: Recording | None,
    *,
    overview: str | None = None,
    elsewhere: Mapping[str, int] | None = None,
) -> str:
    """Return the page. Without a recording, it plays `result.audio` in place or asks for the file.

    >>> render_page(Result("news"), None).startswith("<!doctype html>")
    True
    """
    entries = lineup(result)
    seconds = max(extent(result), recording.duration if recording else 0.0)
    script, style = _bundle(_SCRIPTS, "js"), _bundle(_STYLES, "css")
    data = {
        "result": to_document(result),
        "roster": [_describe(entry) for entry in entries],
        "pieces": _word_pieces(result.words),
        "duration": seconds,
        "zooms": _zooms(seconds),
        "links": _links(result),
        "overview": overview,
        "elsewhere": list((elsewhere or {}).items()),
        "recording": None if recording else _local_url(result.audio),
    }
    page = templates().get_template("page.html")
    return page.render(
        result=result,
        seconds=seconds,
        data=data,
        script=script,
        style=style,
        hashes={"script": _hash(script), "style": _hash(style)},
        sound=embedded_sound(recording),
    )


def _describe(entry: Entry) -> dict[str, Any]:
    return {
        "label": entry.label,
        "colour": entry.colour,
        "standing": entry.standing,
        "seconds": entry.seconds,
        "turns": [{"start": turn.start, "end": turn.end} for turn in entry.turns],
    }


def _word_pieces(words: Sequence[Word]) -> list[int]:
    """Return the indices of the words that follow with no space, as "-Marie" does "Jean"."""
    return [at for at, pair in enumerate(pairwise(words), 1) if " " not in text_of(pair)]


def _zooms(seconds: float) -> list[dict[str, Any]]:
    """Return the timeline's magnifications, down to about half a minute, each with its marks."""
    factors = [factor for factor in _ZOOMS if factor == 1 or seconds / factor >= 20]
    return [{"factor": factor, "marks": ticks(seconds, most=8 * factor)} for factor in factors]


def _links(result: Result) -> list[tuple[str, str]]:
    """Pair each other show in the evidence with its page, if that lies in the same shows folder."""
    if not _is_inside(result.uri):
        return []
    root = "../" * result.uri.count("/") or "./"
    shows = sorted({piece.show for piece in result.evidence if piece.show})
    return [(show, f"{root}{quote(show)}.html") for show in shows if _is_inside(show)]


def _is_inside(uri: str) -> bool:
    return not {"", ".", ".."} & set(uri.split("/"))


def _local_url(audio: str | None) -> str | None:
    """Return a path's URL, unless it names another machine."""
    url = Path(audio).as_uri() if audio and Path(audio).is_absolute() else ""
    return url if re.match("file:///(?!/|%5C)", url) else None


def _bundle(names: tuple[str, ...], extension: str) -> Markup:
    folder = files("bnspkid.report") / "templates" / "page"
    return Markup("\n".join((folder / f"{n}.{extension}").read_text("utf-8") for n in names))


def _hash(code: str) -> str:
    """Return the digest by which the page's security policy lets this code, and no other, run."""
    return b64encode(sha256(code.encode()).digest()).decode()
