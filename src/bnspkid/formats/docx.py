"""Word documents (.docx), whose paragraphs, in tables too, are read as the lines of a text."""

import io
import zipfile
from collections.abc import Iterator
from itertools import accumulate
from typing import Any

from bnspkid.core.errors import InputError
from bnspkid.core.result import Result
from bnspkid.formats import txt
from bnspkid.formats.plain import MAX_BYTES, Rename

Piece = tuple[str, Any]  # some text, and the element that holds it unless it is a break

_BREAKS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Word keeps a second copy of text that was moved under "track changes", and of each text box.
_SHOWN = ".//w:r/*[not(ancestor::w:moveFrom or ancestor::*[local-name() = 'Fallback'])]"


def parse_bytes(content: bytes, stem: str) -> list[Result]:
    return txt.parse("".join(text for text, _ in _pieces(_document(content))), stem)


def relabel_bytes(content: bytes, rename: Rename) -> bytes:
    """Put each name in the run where its label starts, so that it takes the label's style."""
    document = _document(content)
    pieces = list(_pieces(document))
    starts = list(accumulate((len(text) for text, _ in pieces), initial=0))
    at = len(pieces) - 1
    for start, end, name in sorted(set(txt.relabel("".join(t for t, _ in pieces), rename)))[::-1]:
        while starts[at] >= end:
            at -= 1
        for index in range(at, -1, -1):
            element, offset = pieces[index][1], starts[index]
            if element is not None:
                new = name if offset <= start else ""
                old = element.text
                element.text = old[: max(start - offset, 0)] + new + old[end - offset :]
            if offset <= start:
                break
    saved = io.BytesIO()
    document.save(saved)
    return saved.getvalue()


def _document(content: bytes) -> Any:
    from docx import Document

    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            size = sum(member.file_size for member in archive.infolist())
        if size <= MAX_BYTES:
            return Document(io.BytesIO(content))
    except Exception as error:  # the library raises whatever the damage leads to
        raise InputError("is not a whole Word document; save it again as .docx") from error
    raise InputError(f"unpacks to over the limit of {MAX_BYTES >> 20} MB; split it")


def _pieces(document: Any) -> Iterator[Piece]:
    for paragraph in document.element.body.xpath(".//w:p[not(ancestor::w:p)]"):
        for element in paragraph.xpath(_SHOWN):
            kind = element.tag.rpartition("}")[2]
            if kind == "t" and element.text:
                yield element.text, element
            elif kind in _BREAKS:
                yield _BREAKS[kind], None
        yield "\n", None
