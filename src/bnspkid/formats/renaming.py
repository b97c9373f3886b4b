"""Write a user's own file again with names in the place of its speakers' labels."""

import codecs
import re
import unicodedata
from collections.abc import Mapping
from itertools import chain
from pathlib import Path
from typing import Any

from bnspkid.core.errors import InputError
from bnspkid.formats import table
from bnspkid.formats.plain import Rename, decode, edited, located, shown

_LINE_END = re.compile(r"\r\n?|\n")


def with_names(content: bytes, path: Path, names: Mapping[str, Mapping[str, str]]) -> bytes:
    """Return a file's bytes with names put in. `names` maps each show's labels to names.

    In a text format every other byte stays: the encoding, the line ends and the layout.
    """

    def rename(label: str, show: str | None = None) -> str | None:
        own = names.get(show or "", {}) if len(names) > 1 else next(iter(names.values()), {})
        name = own.get(" ".join(unicodedata.normalize("NFC", label).split()))
        return name and " ".join(name.split())

    with located(table.name_of(path)):
        module = table.format_of(content, path)[0].load()
        if hasattr(module, "relabel_bytes"):
            return module.relabel_bytes(content, rename)
        if not hasattr(module, "relabel"):
            raise InputError("this format has no room for names; write them with -o FILE.srt")
        return _in_text(content, module, rename)


def _in_text(content: bytes, module: Any, rename: Rename) -> bytes:
    encoding = decode(content)[1]
    if encoding == "utf_16":
        encoding += "_be" if content.startswith(codecs.BOM_UTF16_BE) else "_le"
    raw = content.decode(encoding, "surrogateescape")
    body = raw.lstrip("\ufeff")
    text = _LINE_END.sub("\n", body)
    lines = edited(text, module.relabel(text, rename)).split("\n")
    ends = [*_LINE_END.findall(body), ""]
    new = raw.removesuffix(body) + "".join(chain.from_iterable(zip(lines, ends, strict=True)))
    try:
        return new.encode(encoding, "surrogateescape")
    except UnicodeEncodeError as error:
        letter = shown(error.object[error.start : error.end])
        raise InputError(f"its encoding has no {letter} for a name; save it as UTF-8") from error
