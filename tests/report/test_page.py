"""The review page as one file: from a recording to a gallery, its layout, and odd results."""

from dataclasses import replace

import pytest
from browsing import expect, outcome
from page_shows import crowd

from bnspkid import Show
from bnspkid.core.result import Evidence, Result, Speaker
from bnspkid.core.timeline import Turn, Word
from bnspkid.report.page import layered, render_page


def test_a_name_corrected_on_the_page_is_known_next_time(reader, cli, examples, tmp_path):
    def bnspkid(*arguments):
        code, _, errors = cli(*arguments, "--config", "classic")  # it downloads nothing
        assert code == 0, errors

    name, page, news = "Zoé O'Neill", tmp_path / "news.html", examples / "newscast"
    given = ["--transcript", f"{news}.json", "--names", examples / "names.txt"]
    bnspkid("identify", f"{news}.opus", "--turns", f"{news}.rttm", *given, "-o", page)

    reader.tab.goto(page.as_uri())
    expect(reader("#play")).to_be_enabled()
    reader.button("Play Laura Bennett").click()
    assert reader.playing() == pytest.approx(57.36, abs=0.05)
    reader.type_name("Laura Bennett", name)
    path = reader.download()

    gallery, evening = ["--voices", tmp_path / "voices"], examples / "dev" / "evening"
    bnspkid("voices", "add", name, path, "--speaker", name, *gallery)
    given = ["--turns", f"{evening}.rttm", "--no-text", *gallery]
    bnspkid("identify", f"{evening}.opus", *given, "-o", tmp_path / "next.json")
    show, truth = Show.load(tmp_path / "next.json"), Show.load(f"{evening}.rttm")
    assert show.names == [name]
    pairs = zip(show.turns, truth.turns, strict=True)
    faces = {(ours.speaker, true.speaker) for ours, true in pairs}
    assert (name, "Laura_Bennett") in faces
    assert len(faces) == 3


def test_many_speakers_leave_room_for_the_transcript(reader, visit):
    visit(crowd())
    assert reader("#paragraphs").bounding_box()["height"] > 20 * 22.5  # lines
    reader.button("Lanes").click()
    expect(reader(".lane button:visible")).to_have_count(25)


def test_a_phone_has_the_transcript_first_and_buttons_to_tap(reader, visit):
    reader.tab.set_viewport_size({"width": 360, "height": 640})
    visit(replace(crowd().relabel({"Person 1": "A" * 200}), uri="n" * 200), overview="index.html")
    expect(reader.word("t0w0")).to_be_in_viewport()
    reader.paragraph("t0w0").locator(".who").click()
    reader.button("Rename Person 0 in all their turns").click()
    for control in (reader.on_card("Person 0", "Clear"), reader.button("Undo")):
        expect(control).to_be_in_viewport(ratio=1)
        assert min(control.bounding_box()[side] for side in ("width", "height")) >= 44
    assert reader.tab.evaluate("document.documentElement.scrollWidth") == 360


def test_markup_and_paths_stay_text(reader, visit):
    text = "../</script><!--<script>document.body.remove()</script><b>=1"
    evidence = [
        Evidence(text, text, 0.6, text, 1.0, text, show=show) for show in (text, "//x", "a:b?c#d")
    ]
    turns = (Turn(0, 2, text), Turn(2, 3, "__proto__"))
    speakers = (Speaker(text, 0.6, text, {text: 0.6, f"{text}2": 0.3}, fields={text: text}),)
    hostile = Result(text, turns, (Word(0, 1, text, text),), speakers, tuple(evidence), text)
    visit(replace(hostile, notes=(text,)))
    for place in ("h1", ".note", ".who", ".paragraph span", ".quote", ".reason", ".fields"):
        expect(reader(place).first).to_have_text(text)
    assert reader("a, b").count() == 0
    assert outcome(reader.saved()) == outcome(Show(layered(hostile)))

    visit(replace(hostile, uri="news"))
    assert [a.get_attribute("href") for a in reader("a").all()] == ["./a%3Ab%3Fc%23d.html#t=1"]


def test_an_empty_result_opens_and_saves(reader, visit):
    visit(Result("silence"))
    reader.tab.keyboard.type("npegwq ")
    expect(reader("#summary")).to_have_text("0 speakers · 0 named")
    assert outcome(reader.saved()) == ((), (), (), ())


@pytest.mark.parametrize("audio", ["//server/share/news.mp3", "https://example.org/a.mp3", "a.mp3"])
def test_only_a_recording_on_this_machine_is_opened(result, audio):
    assert "file:/" not in render_page(replace(result, audio=audio), None)


def test_the_policy_allows_no_connection(result):
    policy = render_page(result, None).split('Policy" content="')[1].split('"')[0]
    rules = policy.replace("&#39;", "'").split("; ")
    sources = {source for rule in rules for source in rule.split()[1:]}
    assert rules[0] == "default-src 'none'"
    assert {s for s in sources if not s.startswith("'sha256-")} == {"'none'", "blob:", "data:"}


def test_the_page_shows_a_result_that_was_changed_after_its_layers_were_made(result):
    assert "word3" not in render_page(replace(result, words=result.words[:2]), None)
