"""Our own JSON: a whole result, with a version. Several shows are a list of such documents."""

from collections.abc import Mapping, Sequence
from dataclasses import fields, is_dataclass, replace
from functools import cache
from typing import Any

from bnspkid.core.errors import InputError
from bnspkid.core.record import presented
from bnspkid.core.result import Layers, Result
from bnspkid.core.timeline import Word
from bnspkid.core.vectors import VoiceVectors
from bnspkid.formats import json
from bnspkid.formats.edits import with_edits, with_listed_names
from bnspkid.formats.plain import between, located, shown
from bnspkid.formats.segments import in_order

VERSION = 2

_BY_EAR = 0.89  # version 1 kept a name that only the recognizer spelt under this confidence


def to_document(result: Result) -> dict[str, Any]:
    """Return the result as dicts, lists, strings and numbers, under its fields' names."""
    document = {"format": "bnspkid", "version": VERSION, **_plain(result)}
    if result.layers is None:
        del document["layers"]
    else:
        for private in ("vectors", "genders"):  # personal data, and results get passed on
            del document["layers"][private]
    return document


def _plain(value: Any) -> Any:
    if value is None or type(value) in (str, float, int, bool):
        return value
    if isinstance(value, Word):
        return _plain_word(value)
    if isinstance(value, VoiceVectors):
        return None
    if is_dataclass(value):
        return {field.name: _plain(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return value.tolist() if hasattr(value, "tolist") else str(value)  # numpy's values; paths


def _plain_word(word: Word) -> dict[str, Any]:
    """Words are most of a file, so what they need not say is left out."""
    plain: dict[str, Any] = {"start": float(word.start), "end": float(word.end)}
    plain |= {"text": word.text, "speaker": word.speaker}
    if word.recognised:
        plain["recognised"] = True
    if word.confidence is not None:
        plain["confidence"] = float(word.confidence)
    return plain


def from_document(document: Mapping[str, Any]) -> Result:
    """Check a document and return its result."""
    from pydantic import ValidationError

    version = document.get("version")
    if type(version) is not int or version < 1:
        raise InputError(f"version: {shown(version)} is not a version of bnspkid's JSON")
    if version > VERSION:
        raise InputError(f"is of version {version}, made by a newer bnspkid; upgrade to open it")
    try:
        (result,) = _validator().validate_python([document])
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"][1:]))
        raise InputError(f"at {shown(place)}: {fault['msg'].lower()}") from error
    _check_values(result)
    result = in_order(result)
    return _from_version_1(result) if version == 1 else _reconciled(result)


def _from_version_1(result: Result) -> Result:
    """Mark the words that we recognised, and the names that nothing else spelt."""
    if "recognizer" not in result.provenance:
        return result
    attested = {e.name for e in result.evidence if e.source not in ("words", "archive")}
    attested |= {s.label for s in result.speakers if (s.confidence or 0) > _BY_EAR}
    return replace(
        result,
        words=tuple(replace(word, recognised=True) for word in result.words),
        evidence=tuple(replace(e, heard=e.name not in attested) for e in result.evidence),
        speakers=tuple(
            replace(s, heard=s.name is not None and s.name not in attested) for s in result.speakers
        ),
    )


def _reconciled(result: Result) -> Result:
    """Read the result from its layers, unless somebody edited its turns, words or names."""
    if result.layers is None:
        return result
    _check_values(layers := result.layers)
    again = presented(result, layers)
    shown = in_order(again)
    result = with_listed_names(shown, result)
    if (shown.turns, shown.words) == (result.turns, result.words):
        return again
    return with_edits(shown, result)


@cache
def _validator() -> Any:
    from pydantic import ConfigDict, TypeAdapter

    return TypeAdapter(list[Result], config=ConfigDict(allow_inf_nan=False))


def _check_values(result: Result | Layers) -> None:
    for part, spans in (("turns", result.turns), ("words", result.words)):
        with located(part):
            for span in spans:
                between(span.start, span.end)
    if not all(turn.speaker.strip() for turn in result.turns):
        raise InputError("turns: a speaker is blank; give it a name or a label such as speaker#1")
    if not all(word.text.strip() for word in result.words):
        raise InputError("words: a text is blank; remove that word")
    speakers = result.speakers if isinstance(result, Result) else result.decision
    shares = [piece.mass for piece in result.evidence] + [s.confidence for s in speakers]
    if not all(share is None or -1e-6 <= share <= 1 + 1e-6 for share in shares):
        raise InputError("a mass or a confidence is not between 0 and 1")


def is_ours(content: Any) -> bool:
    return isinstance(content, dict) and (content.get("format") == "bnspkid" or "turns" in content)


def render(results: Sequence[Result]) -> str:
    documents = [to_document(result) for result in results]
    return json.dump(documents[0] if len(documents) == 1 else documents)
