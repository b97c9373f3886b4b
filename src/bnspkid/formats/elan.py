"""ELAN's annotation files (.eaf): a tier for each participant, and others that depend on it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from xml.etree.ElementTree import Element

from bnspkid.core.errors import InputError
from bnspkid.core.result import Result
from bnspkid.core.timeline import Caption
from bnspkid.formats.plain import Edit, Rename, between, located, seconds, shown
from bnspkid.formats.tiers import PAUSES, Tier, from_tiers, owner_of, role_of
from bnspkid.formats.timing import Times, completed
from bnspkid.formats.xml import renamed_attributes, root_of


def parse(text: str, stem: str) -> list[Result]:
    """Read each participant's speech: their tier of text, else their independent tier."""
    root = _root(text)
    intervals = _intervals(root)
    tiers: list[Tier] = []
    owned: defaultdict[str, list[Element]] = defaultdict(list)
    for tier in root.iter("TIER"):
        if speaker := _speaker(tier, root):
            owned[speaker].append(tier)
        elif not tier.get("PARENT_REF") or _role(tier) in ("text", "speakers"):
            tiers.append((_title(tier), intervals[_title(tier)]))

    def rank(tier: Element) -> tuple[bool, bool, bool, int]:
        length = sum(len(interval.text) for interval in intervals[_title(tier)])
        own = not tier.get("PARENT_REF")
        return bool(length), _role(tier) == "text", own and _role(tier) != "other", length

    for speaker, candidates in owned.items():
        best = max(candidates, key=rank)
        if _role(best) != "other":
            tiers.append(
                (f"text@{speaker}" if role_of(speaker) else speaker, intervals[_title(best)])
            )
    return [from_tiers(stem, tiers)]


def relabel(text: str, rename: Rename) -> Iterator[Edit]:
    """Rename participants, and the tiers whose name is the only sign of their speaker."""
    root = _root(text)
    titles: dict[str, str] = {}
    for tier in root.iter("TIER"):
        title, speaker = _title(tier), _speaker(tier, root)
        if not tier.get("PARTICIPANT") and speaker and (name := rename(speaker)):
            titles[title] = name.join(title.rsplit(speaker, 1))
    yield from renamed_attributes(text, "TIER", "PARTICIPANT", rename)
    yield from renamed_attributes(text, "TIER", "TIER_ID|PARENT_REF", titles.get)


def _root(text: str) -> Element:
    return root_of(text, "ANNOTATION_DOCUMENT", "an ELAN file")


def _title(tier: Element) -> str:
    return tier.get("TIER_ID", "").strip() or "unknown"


def _role(tier: Element) -> str | None:
    owned = owner_of(_title(tier))
    return owned[1] if owned else role_of(_title(tier))


def _speaker(tier: Element, root: Element) -> str | None:
    """Return the participant of a tier or of those above it, else the top one's name."""
    for _ in range(10):
        above = (t for t in root.findall("TIER") if t.get("TIER_ID") == tier.get("PARENT_REF"))
        if participant := tier.get("PARTICIPANT", "").strip():
            return participant
        if (parent := next(above, None)) is None:
            break
        tier = parent
    owned = owner_of(_title(tier))
    return owned[0] if owned else None if role_of(_title(tier)) else _title(tier)


def _intervals(root: Element) -> dict[str, list[Caption]]:
    """Return each tier's labelled intervals. An annotation that refers to another has its times."""
    slots = {
        slot.get("TIME_SLOT_ID"): seconds(value) / 1000
        if (value := slot.get("TIME_VALUE"))
        else None
        for slot in root.iter("TIME_SLOT")
    }
    annotations = {a.get("ANNOTATION_ID"): a for a in root.iterfind("TIER/ANNOTATION/*")}
    tiers = {}
    for tier in root.iter("TIER"):
        own = tier.findall("ANNOTATION/*")
        texts = [annotation.findtext("ANNOTATION_VALUE", "").strip() for annotation in own]
        with located(f"tier {shown(_title(tier))}"):
            spans = completed([_times(a, annotations, slots) for a in own], texts)
        tiers[_title(tier)] = [
            Caption(*span, text)
            for span, text in zip(spans, texts, strict=True)
            if text not in PAUSES
        ]
    return tiers


def _times(
    annotation: Element,
    annotations: Mapping[str | None, Element],
    slots: Mapping[str | None, float | None],
) -> Times:
    try:
        for _ in range(10):
            if reference := annotation.get("ANNOTATION_REF"):
                annotation = annotations[reference]
        start, end = (slots[annotation.get(f"TIME_SLOT_REF{n}")] for n in (1, 2))
    except KeyError as error:
        raise InputError(f"refers to {shown(error.args[0])}, which is missing") from error
    return (start, end) if start is None or end is None else between(start, end)
