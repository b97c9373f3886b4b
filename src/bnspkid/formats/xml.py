"""XML text as elements, within the limits, and names put in its attributes."""

import html
import re
from collections.abc import Callable, Iterator
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from bnspkid.core.errors import InputError
from bnspkid.formats.plain import MAX_DEPTH, Edit, shown

LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"


def root_of(text: str, tag: str, kind: str) -> Element:
    """Parse a document whose root must be `tag`. Elements lose their namespaces."""
    try:
        root = ElementTree.fromstring(text.lstrip())
    except DefusedXmlException as error:
        raise InputError("declares XML entities, which are refused; remove them") from error
    except ParseError as error:
        raise InputError(f"is not well-formed XML ({error})") from error
    level = [root]
    for _ in range(MAX_DEPTH):
        level = [child for element in level for child in element]
    if level:
        raise InputError(f"is nested deeper than the limit of {MAX_DEPTH} levels")
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    if root.tag != tag:
        raise InputError(f"starts with {shown(root.tag)}, where {kind} has {tag!r}")
    return root


def renamed_attributes(
    text: str, tag: str, attribute: str, rename: Callable[[str], str | None]
) -> Iterator[Edit]:
    """Rename the values of an attribute. `tag` and `attribute` are patterns, with no prefix."""
    values = re.compile(rf"""\s(?:\w+:)?(?:{attribute})\s*=\s*(["'])(.*?)\1""")
    for element in re.finditer(rf"<(?:\w+:)?(?:{tag})\s[^<>]*>", text):
        for found in values.finditer(text, *element.span()):
            if name := rename(html.unescape(found[2])):
                escaped = html.escape(name, quote=False).replace(found[1], html.escape(found[1]))
                yield *found.span(2), escaped
