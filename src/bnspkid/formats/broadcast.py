"""Broadcasters' caption files, Scenarist (SCC) and EBU-STL, as the ttconv library decodes them."""

import io
import logging
from collections.abc import Callable, Iterator
from typing import Any

from bnspkid.core.errors import InputError
from bnspkid.core.result import Result
from bnspkid.core.timeline import Caption
from bnspkid.formats.dialogue import from_captions
from bnspkid.formats.segments import language_code
from bnspkid.formats.timing import completed

logging.getLogger("ttconv").addHandler(logging.NullHandler())  # it comments on styling

_HEADER, _BLOCK = 1024, 128  # bytes of EBU-STL
_COMMENT = b"\x01"  # flags a subtitler's note, which ttconv would take for a subtitle


def parse(text: str, stem: str) -> list[Result]:
    """Read the first channel of a Scenarist file."""
    from ttconv.scc.reader import to_model

    if not text.lstrip().lower().startswith("scenarist_scc"):
        raise InputError("does not start with `Scenarist_SCC V1.0`; export it again")
    lines = ("\t".join(line.split(maxsplit=1)).rstrip() for line in text.split("\n"))
    return [_result(lambda: to_model("\n".join(lines)), stem, "Scenarist")]


def parse_bytes(content: bytes, stem: str) -> list[Result]:
    """Read an EBU-STL file, with times from the start of the programme that it declares."""
    from ttconv.stl.config import STLReaderConfiguration
    from ttconv.stl.reader import to_model

    if content[3:6] != b"STL":
        raise InputError("is not an EBU-STL file; export it as EBU-STL, SRT or WebVTT")
    blocks = (content[at : at + _BLOCK] for at in range(_HEADER, len(content), _BLOCK))
    content = content[:_HEADER] + b"".join(b for b in blocks if b[15:16] != _COMMENT)
    start = content[256:264]  # many declare 10:00:00:00 and count from 0 all the same
    declared = start.isdigit() and content[-_BLOCK:][5:6] >= bytes([int(start[:2])])
    config = STLReaderConfiguration(program_start_tc="TCP" if declared else None)
    return [_result(lambda: to_model(io.BytesIO(content), config), stem, "EBU-STL")]


def _result(decode: Callable[[], Any], stem: str, kind: str) -> Result:
    from ttconv.model import P

    try:
        document = decode()
    except Exception as error:  # the library raises whatever the damage leads to
        raise InputError(f"is not a whole {kind} file; export it again") from error
    cues = [_cue(node) for node in document.get_body().dfs_iterator() if isinstance(node, P)]
    cues.sort(key=lambda cue: cue[0])
    spans = completed([cue[:2] for cue in cues], [cue[2] for cue in cues])
    captions = [Caption(*span, cue[2]) for span, cue in zip(spans, cues, strict=True)]
    return from_captions(stem, captions, language_code(document.get_lang()))


def _cue(paragraph: Any) -> tuple[float, float | None, str]:
    timed = [paragraph] if paragraph.get_begin() is not None else list(paragraph)
    starts = [float(node.get_begin()) for node in timed if node.get_begin() is not None]
    ends = [float(node.get_end()) for node in timed if node.get_end() is not None]
    end = round(max(ends), 3) if ends else None
    return round(min(starts, default=0), 3), end, "".join(_texts(paragraph))


def _texts(paragraph: Any) -> Iterator[str]:
    from ttconv.model import Br, Text

    for node in paragraph.dfs_iterator():
        if isinstance(node, Br | Text):
            yield "\n" if isinstance(node, Br) else node.get_text()
