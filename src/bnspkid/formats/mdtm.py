"""MDTM, as in ESTER and REPERE: `show channel start duration speaker NA gender name`."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from bnspkid.core.result import Result
from bnspkid.core.timeline import Turn
from bnspkid.formats.plain import (
    Edit,
    Rename,
    expect,
    lasting,
    one_field,
    records,
    renamed_field,
    start_and_duration,
)
from bnspkid.formats.segments import by_show, turns_only


def parse(text: str, stem: str) -> list[Result]:
    return by_show(((uri, turn) for uri, turn, _ in records(text, _row)), stem)


def parse_genders(text: str) -> dict[str, dict[str, str]]:
    """Return "female" or "male" by show and speaker, where the file tells."""
    genders: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for uri, turn, gender in records(text, _row):
        if gender in ("female", "male"):
            genders[uri][turn.speaker] = gender
    return dict(genders)


def _row(fields: list[str]) -> tuple[str, Turn, str] | None:
    if len(fields) > 4 and fields[4].lower() in (
        "non-speech",
        "event",
        "head",
        "written",
        "spoken",
    ):
        return None
    expect(fields, "show channel start duration speaker NA gender name")
    kinds = range(4, len(fields) - 3)  # a space in the show's name moves the columns
    at = next((at for at in kinds if fields[at].lower() == "speaker"), 4)
    turn = Turn(*lasting(*fields[at - 2 : at]), " ".join(fields[at + 3 :]))
    return " ".join(fields[: at - 3]), turn, fields[at + 2].lower().removeprefix("adult_")


def render(results: Sequence[Result]) -> str:
    return "".join(
        f"{one_field(result.uri)} 1 {start_and_duration(turn.start, turn.end)} "
        f"speaker NA unknown {one_field(turn.speaker)}\n"
        for result in results
        for turn in turns_only(result)
    )


def relabel(text: str, rename: Rename) -> Iterator[Edit]:
    return renamed_field(text, rename, show=0, label=7)
