"""The review page: one HTML file that holds the result, the sound and its own code."""

from base64 import b64encode
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from hashlib import sha256
from importlib.resources import files
from typing import Any
from urllib.parse import quote

from markupsafe import Markup

from bnspkid.core.audio import Recording
from bnspkid.core.record import layers_of, presented
from bnspkid.core.result import Result
from bnspkid.formats.document import to_document
from bnspkid.formats.segments import in_order
from bnspkid.report.lineup import COLOURS, SURE, extent, ticks
from bnspkid.report.media import Media, embedded
from bnspkid.report.templating import templates
from bnspkid.storage.digests import digest

_CORE = "lists timeline names anchoring correcting record history wording paragraphs"
_PARTS = (
    "editor lineup dom notices saving player sources picture evidence naming card speakers "
    "timeline transcript passages search changes keys main"
)
_SCRIPTS = (*(f"core/{name}" for name in _CORE.split()), *_PARTS.split())
_STYLES = ("controls", "layout", "speakers", "timeline", "transcript", "dialogs")
_ZOOMS = (1, 2, 4, 8, 16, 32, 64, 128, 256)


def render_page(
    result: Result,
    recording: Recording | None,
    *,
    overview: str | None = None,
    elsewhere: Mapping[str, int] | None = None,
) -> str:
    """Return the page. Without a recording, it plays `result.audio` in place or asks for the file.

    In an archive, `overview` is the URL to go back to, and `elsewhere` has for each label the
    number of other shows with that voice, or True for some.

    >>> render_page(Result("news"), None).startswith("<!doctype html>")
    True
    """
    result = layered(result)
    return page_of(result, embedded(result, recording), overview, elsewhere or {})


def page_of(
    result: Result,
    media: Media,
    overview: str | None,
    elsewhere: Mapping[str, int],
    *,
    user: str | None = None,
) -> str:
    """Return a `layered` result's page. One with a `user` posts their corrections to its URL."""
    seconds = max(extent(result), media.duration)
    script, style = _bundle(_SCRIPTS, "js"), _bundle(_STYLES, "css")
    content = describe(result, elsewhere) | {
        "duration": seconds,
        "zooms": _zooms(seconds),
        "colours": COLOURS,
        "sure": SURE,
        "sources": media.sources,
        "stills": media.stills,
        "server": None if user is None else {"user": user},
    }
    page = templates().get_template("page.html")
    return page.render(
        result=result,
        content=content,
        overview=overview,
        script=script,
        style=style,
        policy=_policy(script, style, media, served=user is not None),
        sound=media.sound,
    )


def layered(result: Result) -> Result:
    """Return the result with layers that give it back, since the page reads only those."""
    if result.layers is not None:
        again = presented(result, result.layers)
        if set(again.turns) == set(result.turns) and set(again.words) == set(result.words):
            return result
    result = in_order(replace(result, layers=None))
    return presented(result, layers_of(result))


def describe(result: Result, elsewhere: Mapping[str, int]) -> dict[str, Any]:
    """Return the part of a page's content that a correction may change."""
    bare = replace(result, turns=(), words=(), speakers=(), evidence=())
    return {
        "show": to_document(bare),
        "identity": identity(result),
        "elsewhere": [(id_, elsewhere.get(s.label, 0)) for s in result.speakers for id_ in s.ids],
        "links": _links(result),
    }


def identity(result: Result) -> str:
    """Tell a show from others of its name, so that no correction reaches another recording."""
    times = sorted((float(turn.start), float(turn.end)) for turn in layers_of(result).turns)
    return digest(result.uri, float(result.duration or 0), times)[:16]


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


@cache
def _bundle(names: tuple[str, ...], extension: str) -> Markup:
    folder = files("bnspkid.report") / "templates" / "page"
    return Markup("\n".join((folder / f"{n}.{extension}").read_text("utf-8") for n in names))


def _policy(script: str, style: str, media: Media, *, served: bool) -> str:
    """Let this code run and no other, and let it reach nothing but the server that sent it."""
    own = " 'self'" if served else ""
    connections = own or " 'none'"
    in_place = " file:" if media.sources and not served else ""
    return (
        f"default-src 'none'; script-src {_hash(script)}; style-src {_hash(style)}; "
        f"media-src blob:{own}{in_place}; img-src data:{own}; connect-src{connections}; "
        "base-uri 'none'; form-action 'none'"
    )


def _hash(code: str) -> str:
    return f"'sha256-{b64encode(sha256(code.encode()).digest()).decode()}'"
