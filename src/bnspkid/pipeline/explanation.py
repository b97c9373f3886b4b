"""Say in words why a speaker has a name, or has none."""

from bnspkid.core.result import Evidence, Result, Speaker
from bnspkid.core.timeline import clock, speaking_time

_PIECES_SHOWN = 12


class Explanation(str):
    """Text that a notebook or prompt shows with its line breaks."""

    __slots__ = ()

    def __repr__(self) -> str:
        return str(self)


def titled(speaker: Speaker) -> str:
    """Return a speaker's label, with their role and with a mark on a name that was only heard."""
    remarks = [speaker.fields.get("role"), speaker.heard and "heard"]
    return speaker.label + "".join(f" ({remark})" for remark in remarks if remark)


def explain(result: Result, speaker: Speaker) -> Explanation:
    seconds = speaking_time(result.turns).get(speaker.label, 0.0)
    verdict = f"confidence {speaker.confidence:.2f}" if speaker.name else "unnamed"
    lines = [f"{speaker.label}: {verdict}, speaks for {clock(seconds)}"]
    lines += [f"  {field.capitalize()}: {value}" for field, value in speaker.fields.items()]
    if speaker.heard:
        lines.append("  The name was only heard, so it may be misspelt.")
    if not speaker.name and speaker.reason:
        lines.append(f"  Why: {speaker.reason}")
    own = [piece for piece in result.evidence if piece.speaker == speaker.label]
    rival = next((name for name in speaker.beliefs if name != speaker.label), None)
    if speaker.name:
        lines += _pieces(own, speaker.name)
    if rival:
        title = "Runner-up" if speaker.name else "Best name"
        lines.append(f"  {title}: {rival} ({speaker.beliefs[rival]:.2f})")
        lines += [f"  {line}" for line in _pieces(own, rival)]
    elif speaker.name:
        lines.append("  Runner-up: none")
    return Explanation("\n".join(lines))


def _pieces(evidence: list[Evidence], name: str) -> list[str]:
    pieces = sorted((piece for piece in evidence if piece.name == name), key=lambda p: -p.mass)
    lines = [_line(piece) for piece in pieces[:_PIECES_SHOWN]]
    if len(pieces) > _PIECES_SHOWN:
        lines.append(f"  and {len(pieces) - _PIECES_SHOWN} weaker pieces")
    return lines


def _line(piece: Evidence) -> str:
    moment = "" if piece.time is None else f" at {clock(piece.time)}"
    show = f" in {piece.show}" if piece.show else ""
    return f"  {'-' if piece.against else '+'}{piece.mass:.2f}{moment}{show}  {piece.summary}"
