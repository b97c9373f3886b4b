"""A short exchange in subtitlers' and linguists' formats."""

import struct
from pathlib import Path

import pytest
from exchange import SAID, check, laid_out

from bnspkid.core.errors import InputError
from bnspkid.formats.renaming import with_names

TT = '<tt xmlns="http://www.w3.org/ns/ttml" xmlns:m="http://www.w3.org/ns/ttml#metadata" {}>'
AGENTS = "".join(f'<m:agent xml:id="{n[0]}"><m:name>{n}</m:name></m:agent>' for n in ("Jo", "Al"))


@pytest.mark.parametrize(
    ("pattern", "rates", "head"),
    [
        ('<p begin="{s}0t" end="{e}0t">{who}:<br/><span>{text}</span></p>', 'tickRate="10"', ""),
        ('<p begin="00:00:0{s}:00" dur="50f">[{who}] {text}</p>', 'frameRate="25"', ""),
        ('<div begin="{s}s"><p begin="0ms" m:agent="{who[0]}">{text}</p></div>', "", AGENTS),
    ],
)
def test_timed_text(pattern, rates, head):
    head = f"{TT.format(rates)}<head><metadata>{head}</metadata></head><body>"
    check("a.xml", laid_out(pattern, ("Jo", "Al"), head, "</body></tt>"), ("Jo", "Al"), 4)


def test_ebu_stl_counts_from_the_start_of_the_programme():
    header = b"850STL25.0110009".ljust(238) + b"0000300003001402311000000010000000"
    blocks = [
        struct.pack("<BH13B", 0, n, 255, 0, 10, 0, 4 * n, 0, 10, 0, 4 * n + 3, 0, 20, 2, 0)
        + f"{who}:\x8a{text}".encode("latin_1").ljust(112, b"\x8f")
        for n, (who, text) in enumerate(zip(("JO", "AL", "JO"), SAID, strict=True))
    ]
    content = header.ljust(1024) + b"".join(blocks)
    comment = (content[-128:][:15] + b"\x01AL: check this").ljust(128, b"\x8f")
    content += (
        comment[:1] + b"\x09\x00" + comment[3:5] + bytes([10, 1, 0, 0, 10, 1, 2, 0]) + comment[13:]
    )
    check("a.stl", content, ("JO", "AL"), 4, named=None)
    with pytest.raises(InputError, match="no room for names"):
        with_names(content, Path("a.stl"), {})


def test_scenarist_roll_up_counts_each_line_once():
    def coded(text):
        odd = bytes(c | (0 if c.bit_count() % 2 else 128) for c in text.encode().ljust(32, b"\0"))
        return odd.hex(" ", 2)

    lines = zip((0, 4, 8), (">> JO:", ">> AL:", ">> JO:"), SAID, strict=True)
    body = (f"00:00:0{s};00\t9426 94ad 9470 {coded(f'{who} {text}')}\n\n" for s, who, text in lines)
    check("a.scc", f"Scenarist_SCC V1.0\n\n{''.join(body)}", ("JO", "AL"), named=None)


def test_elan_s_participants_and_dependent_tiers():
    slots = "".join(f'<TIME_SLOT TIME_SLOT_ID="t{n}" TIME_VALUE="{n}000"/>' for n in range(12))

    def tiers(who, places):
        def annotations(tag, attributes, texts):
            return "".join(
                f"<ANNOTATION><{tag} {attributes.format(n=n, s=4 * n, e=4 * n + 3)}>"
                f"<ANNOTATION_VALUE>{texts[n]}</ANNOTATION_VALUE></{tag}></ANNOTATION>"
                for n in places
            )

        timed = 'ANNOTATION_ID="a{n}" TIME_SLOT_REF1="t{s}" TIME_SLOT_REF2="t{e}"'
        yield f'<TIER TIER_ID="ref@{who[0]}" PARTICIPANT="{who}">'
        yield annotations("ALIGNABLE_ANNOTATION", timed, "123") + "</TIER>"
        for kind, texts in (("ft", ["Une bien longue traduction libre"] * 3), ("tx", SAID)):
            yield f'<TIER TIER_ID="{kind}@{who[0]}" PARENT_REF="ref@{who[0]}">'
            yield annotations("REF_ANNOTATION", 'ANNOTATION_REF="a{n}"', texts) + "</TIER>"

    body = "".join([*tiers("Jo", (0, 2)), *tiers("Al", (1,))])
    text = f"<ANNOTATION_DOCUMENT><TIME_ORDER>{slots}</TIME_ORDER>{body}</ANNOTATION_DOCUMENT>"
    check("a.eaf", text, ("Jo", "Al"), 4)
