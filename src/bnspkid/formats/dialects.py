"""Any JSON file: our own results, a vendor's transcript, or segments as Whisper writes them."""

import json as standard_json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from bnspkid.core.errors import InputError
from bnspkid.core.result import Result
from bnspkid.formats import document, json, whisper
from bnspkid.formats.plain import Edit, Rename
from bnspkid.formats.vendors import in_common_layout, on_channel

_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*+"|[^\s"{}\[\],:]+')
_LABELS = {*whisper.SPEAKER_KEYS, "display_name", "channel_label", "ParticipantRole"}
_LISTED = {(parent, key) for parent in ("speakers", "speaker") for key in ("name", "label")}


def parse(text: str, stem: str) -> list[Result]:
    return from_value(json.load(text), stem)


def from_value(content: Any, stem: str) -> list[Result]:
    """Read parsed JSON, or the object in which a vendor's client returns it."""
    for method in ("json_response", "to_dict", "model_dump"):
        if (plain := getattr(content, method, None)) is not None:
            content = plain() if callable(plain) else plain
            break
    if isinstance(content, Mapping):
        content = dict(content)
    if are_results(content):
        return [document.from_document(one) for one in _listed(content)]
    return [whisper.from_transcript(in_common_layout(content), stem)]


def are_results(content: Any) -> bool:
    """Tell whether parsed JSON is one or more of our own results."""
    return bool(content) and all(map(document.is_ours, _listed(content)))


def _listed(content: Any) -> list[Any]:
    return content if isinstance(content, list) else [content]


def relabel(text: str, rename: Rename) -> Iterator[Edit]:
    """Rename every value that labels a speaker. One that was a number becomes a string."""
    if are_results(json.load(text)):
        raise InputError("is a bnspkid result; write it with -o FILE.json, without --same-format")
    labels = _labels(standard_json.loads(text, object_pairs_hook=tuple), "", "", None)
    for token, candidates in zip(_TOKEN.finditer(text), labels, strict=True):
        if name := next(filter(None, map(rename, candidates)), None):
            yield *token.span(), standard_json.dumps(name, ensure_ascii=False)


def _labels(value: Any, parent: str, key: str, channel: object) -> Iterator[tuple[str, ...]]:
    """Yield, for each key and each value in the order of the file, the labels that it may be."""
    if isinstance(value, tuple):
        channel = dict(value).get("channel", channel)
        for own, item in value:
            yield ()
            yield from _labels(item, key, own, channel)
    elif isinstance(value, list):
        for at, item in enumerate(value):
            yield from _labels(item, parent, key, at if key == "channels" else channel)
    elif value is not None and (key in _LABELS or (parent, key) in _LISTED):
        yield on_channel(channel, value), whisper.label_in(value)
    else:
        yield (value,) if key == "channel" and isinstance(value, str) and value[1:] else ()
