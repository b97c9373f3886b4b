"""The review page as one file, in Chromium and Firefox."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
from browsing import expect, outcome

from bnspkid import Show
from bnspkid.core.audio import RATE, Audio
from bnspkid.core.corrections import in_force
from bnspkid.core.names import is_anonymous
from bnspkid.core.result import Evidence, Result, Speaker
from bnspkid.core.timeline import Turn, Word
from bnspkid.formats.segments import text_of
from bnspkid.report.page import layered, render_page

SOUND = Audio(0.1 * np.sin(np.arange(25 * RATE) / 8))
AS_MADE = ("Ann Lee", "Bob Ray", "speaker#1", "speaker#2", "Ann Lee")


def crowd(speakers=25, turns=100):
    """A show of many speakers, with turns of ten seconds that start off the round second."""
    spoken = [Turn(10 * n + 0.37, 10 * n + 10.37, f"Person {n % speakers}") for n in range(turns)]
    words = [
        Word(t.start + 0.2 + at / 4, t.start + 0.4 + at / 4, f"t{n}w{at}", t.speaker)
        for n, t in enumerate(spoken)
        for at in range(39)
    ]
    return Result("crowd", tuple(spoken), tuple(words))


def talk(*lines):
    """A show of (speaker, what they say) pairs, a word a second."""
    turns, words = [], []
    for speaker, text in lines:
        start = len(words)
        words += [Word(at, at + 0.8, w, speaker, True) for at, w in enumerate(text.split(), start)]
        turns.append(Turn(start, len(words), speaker))
    return Result("talk", tuple(turns), tuple(words))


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


# Playing


def test_evidence_turns_and_words_play_their_moment(reader, visit, result):
    visit(result, SOUND)
    expect(reader("#play")).to_be_enabled()
    expect(reader("[data-part=badge]")).to_have_text(["74%", "", "", "97%"])
    reader.tab.get_by_text("here is Bob Ray").click()
    assert reader.playing() == pytest.approx(6, abs=0.05)
    reader.tab.get_by_title("0:19 to 0:24").click()
    assert reader.playing() == pytest.approx(19, abs=0.05)
    reader.word("word2").click()
    assert reader.playing() == pytest.approx(2, abs=0.05)

    reader.button("Play speaker#2").click()
    expect(reader("#media")).to_have_js_property("paused", True)  # at the turn's end
    assert 18.5 < reader.tab.evaluate("media.currentTime") < 21


def test_space_pauses_whatever_was_clicked_last(reader, visit, result):
    visit(result, SOUND)
    expect(reader("#play")).to_be_enabled()
    reader.tab.get_by_text("here is Bob Ray").click()
    expect(reader("#media")).to_have_js_property("paused", False)
    reader.tab.keyboard.press("Space")
    assert reader.tab.evaluate("media.paused")
    reader.button("Lanes").click()
    reader.tab.keyboard.press("Space")
    assert not reader.tab.evaluate("media.paused")
    expect(reader.button("Lanes")).to_have_attribute("aria-pressed", "false")


def test_paging_down_stays_while_the_sound_plays(reader, visit):
    visit(crowd(turns=30), Audio(np.zeros(302 * RATE, np.float32)))
    expect(reader("#play")).to_be_enabled()
    reader.word("t0w0").click()
    for _ in range(2):
        reader.tab.keyboard.press("PageDown")
    expect(reader.word("t0w0")).not_to_be_in_viewport()
    later = reader.tab.evaluate("media.currentTime") + 1
    while reader.tab.evaluate("media.currentTime") < later:
        reader.tab.wait_for_timeout(100)
    expect(reader(".now")).not_to_be_in_viewport()
    reader.tab.get_by_label("Follow").check()
    expect(reader(".now")).to_be_in_viewport()


def test_a_link_opens_a_persons_turn_and_card(reader, visit):
    for address in ("#t=720.37&speaker=Person%2022", "#t=720.3&speaker=person+22", "#t=720.37"):
        visit(crowd(), address=address)
        expect(reader(".now")).to_have_text("t72w0")
        expect(reader(".now")).to_be_in_viewport()
        expect(reader(".card.target.speaking")).to_have_attribute("aria-label", "Person 22")
        expect(reader.field("Person 22")).to_be_in_viewport()
    visit(crowd(), address="#speaker=Person%203&q=t28w5")
    expect(reader("#time")).to_have_text("0:30")
    expect(reader(".current")).to_have_text("t28w5")


def test_evidence_from_another_show_opens_its_page_at_that_moment(reader, visit, result, tmp_path):
    words = tuple(Word(at / 2, at / 2 + 0.4, f"w{at}", f"s{at // 3 % 2}") for at in range(300))
    (other := tmp_path / "shows" / "2024" / "late news.html").parent.mkdir(parents=True)
    other.write_text(render_page(Result("2024/late news", words=words), None), "utf-8")
    visit(result)
    reader.tab.goto(reader.tab.get_by_role("link", name="late news").evaluate("(a) => a.href"))
    expect(reader(".now")).to_have_text("w123")
    expect(reader(".now")).to_be_in_viewport()


def test_the_picker_warns_of_another_recording(reader, visit, result, examples, tmp_path):
    pick, why = reader("#pick").set_input_files, reader("#why-no-sound")
    lost = str(tmp_path / "gone" / "newscast.mp3")
    visit(replace(result, audio=lost, duration=92.5), address="#t=15")
    expect(why).to_contain_text("missing")
    pick(examples / "names.txt")
    expect(why).to_contain_text("can’t play names.txt")
    pick(examples / "dev" / "evening.opus")
    expect(why).to_contain_text("and the show 1:32")
    pick(shutil.copy(examples / "newscast.opus", tmp_path / "tuesday.opus"))
    expect(why).to_contain_text("made from newscast.mp3, not tuesday.opus")
    expect(reader("#play")).to_be_disabled()
    reader.button("Play it anyway").click()
    expect(reader("#play")).to_be_enabled()
    reader.tab.reload()
    expect(why).to_contain_text("missing")
    pick(examples / "newscast.opus")
    reader("#play").click()
    assert reader.playing() == pytest.approx(15, abs=0.05)


def test_a_recording_that_is_not_embedded_plays_in_place(reader, visit, result, examples, tmp_path):
    audio = shutil.copy(examples / "newscast.opus", tmp_path / "é #1?.opus")
    visit(replace(result, audio=str(audio), duration=None))
    expect(reader("#play")).to_be_enabled()
    reader.tab.get_by_text("here is Bob Ray").click()
    assert reader.playing() == pytest.approx(6, abs=0.05)


def test_a_video_shows_its_picture_and_captions(reader, visit, video):
    visit(video.result, video.recording, "#t=10")
    expect(reader("#media")).to_be_visible()
    expect(reader("#media")).to_have_js_property("videoWidth", 320)
    card = reader.card("Bob Ray")
    expect(card.locator(".evidence img")).to_have_js_property("naturalWidth", 120)
    expect(card.locator(".fields span")).to_have_text(["Mayor", "Green"])
    expect(reader(".card:has(.heard:visible)")).to_have_attribute("aria-label", "Ann Lee")
    reader.tab.get_by_text("1 caption on screen").click()
    expect(reader("#captions img")).to_have_js_property("naturalWidth", 120)

    video.recording.path.unlink()  # the page travels alone
    reader.tab.reload()
    expect(reader("#play")).to_be_enabled()
    assert reader.colour_of("#still") == "green"
    reader.word("word2").click()
    assert reader.playing() == pytest.approx(2, abs=0.05)
    assert reader.colour_of("#still") == "red"


# Names


def test_names_give_what_they_give_in_python(reader, visit, result):
    visit(result)
    assert not reader.warns_on_leaving()
    assert outcome(reader.saved()) == outcome(Show(result))
    expect(reader(".count")).to_have_text(["1 doubtful", "2 unnamed"])

    reader.button("More").click()
    reader.tab.get_by_label("signed by").fill("Eve")
    reader.tab.keyboard.press("Escape")
    reader.double_click(reader.on_card("Bob Ray", "Confirm"))
    reader.button("Cy Orr · 20%").click()
    reader.on_card("Ann Lee", "Clear").click()
    reader.type_name("speaker#2", " Bob_Ray")
    expect(reader(".lane:visible button")).to_have_text(["Bob Ray", "Cy Orr", "speaker#1"])
    expect(reader("#summary")).to_have_text("3 speakers · 2 named")
    expect(reader(".count")).to_have_text(["1 unnamed"])
    assert reader.warns_on_leaving()

    show = Show(result).rename("Bob Ray", "Bob Ray").rename("speaker#1", "Cy Orr")
    show = show.rename("Ann Lee", None).rename("speaker#2", "Bob Ray")
    saved = reader.saved()
    assert (outcome(saved), saved.corrections) == (outcome(show), show.corrections)
    assert {correction.by for correction in saved.corrections} == {"Eve"}


def test_merged_speakers_stay_one_when_respelt_or_cleared(reader, visit, result):
    visit(result)
    reader.type_name("speaker#1", "Bob Ray")
    reader.type_name("Bob Ray", "Rob Ray")
    reader.expect_speakers("Ann Lee", "Rob Ray", "speaker#2", "Ann Lee")
    expect(reader(".card")).to_have_count(3)
    reader.on_card("Rob Ray", "Clear").click()
    expect(reader(".card")).to_have_count(3)
    turns = reader.saved().turns
    assert turns[1].speaker == turns[2].speaker and is_anonymous(turns[1].speaker)


def test_a_click_that_ends_the_typing_of_a_name_is_not_lost(reader, visit, result):
    visit(result)
    box = reader.on_card("Ann Lee", "Confirm").bounding_box()
    reader.field("speaker#1").click()
    reader.tab.keyboard.type("Bob Ray")  # its card will go, and the next ones move up
    assert reader.tab.evaluate("document.hasFocus()")  # or the field is never told that it is left
    reader.tab.mouse.click(box["x"] + 9, box["y"] + 9, delay=120)
    expect(reader("[data-part=badge]")).to_have_text(["✓ given", "", "✓ given"])
    assert [each.text for each in reader.saved().corrections] == ["Bob Ray", "Ann Lee"]


def test_a_label_that_nobody_has_gets_a_message(reader, visit, result):
    visit(result)
    reader.type_name("Bob Ray", "speaker#9")
    expect(reader.card("Bob Ray").get_by_role("alert")).to_contain_text("is called speaker#9")
    reader.type_name("Bob Ray", "...")
    expect(reader.card("Bob Ray").get_by_role("alert")).to_contain_text("not a name")
    reader.tab.keyboard.press("Escape")
    reader.type_name("speaker#2", "speaker#1")
    assert outcome(reader.saved()) == outcome(Show(result).merge("speaker#1", "speaker#2"))


def test_respelling_a_person_offers_their_mentions(reader, visit):
    said = "Here is Lora Benet. Tom Benet agrees with Benet's view, Lora."
    visit(talk(("Ann Lee", said), ("Lora Benet", "Thanks.")))
    reader.type_name("Ann Lee", "Sue Fox")  # somebody else, and no respelling
    expect(reader(".notice")).to_have_count(0)
    reader.type_name("Lora Benet", "Laura Bennett")
    reader.button("Undo").click()
    expect(reader(".notice")).to_have_count(0)
    reader.type_name("Lora Benet", "Laura Bennett")
    reader.button("Respell…").click()
    reader("#mentions input").nth(1).uncheck()
    reader.button("Respell").click()
    words = reader.saved().words
    respelt = "Here is Laura Bennett. Tom Benet agrees with Bennett's view, Laura. Thanks."
    assert text_of(words) == respelt
    assert [word.start for word in words] == list(range(12))
    reader.button("Undo").click()
    expect(reader(".paragraph p").first).to_have_text(said)
    reader.expect_speakers("Sue Fox", "Laura Bennett")


def test_an_archives_page_says_what_changes_elsewhere(reader, visit, result):
    visit(result, overview="../../index.html", elsewhere={"Ann Lee": True, "Bob Ray": 2})
    expect(reader("#overview")).to_have_attribute("href", "../../index.html")
    expect(reader(".link:visible")).to_contain_text(["in 2 other shows", "in other shows"])
    reader.type_name("Bob Ray", "Cy Orr")
    reader.button("Only in this show").click()
    reader.on_card("Ann Lee", "Somebody else").click()
    reader.tab.keyboard.type("Di Poe\n")
    expect(reader(".link:visible")).to_contain_text(["only here", "only here"])
    made = [(c.kind, c.text, c.only_here) for c in in_force(reader.saved().corrections)]
    assert made == [("name", "Cy Orr", True), ("clear", "Ann Lee", True), ("name", "Di Poe", True)]


# Turns and words


def test_a_turn_or_some_words_go_to_somebody_else(reader, visit, result):
    visit(result)
    reader.paragraph("word20").locator(".who").click()
    reader("#takers").get_by_role("button", name="Bob Ray").click()
    reader.expect_speakers(*AS_MADE[:4], "Bob Ray")
    reader.select("word2", "word4")
    reader.button("Give to…").click()
    reader.tab.keyboard.type("speaker#9\n")
    expect(reader("#give .refusal")).to_contain_text("speaker#9")
    reader("#taker").fill("Di Poe")
    reader.tab.keyboard.press("Enter")
    expect(reader.paragraph("word3").locator(".who")).to_have_text("Di Poe")
    reader.select("word12", "word13")
    reader.tab.keyboard.press("g")
    reader.button("A new speaker with no name").click()

    show = Show(result).move(19, 24, "Bob Ray").move(1.95, 4.95, "Di Poe").move(11.95, 14, None)
    saved = reader.saved()
    assert (outcome(saved), saved.corrections) == (outcome(show), show.corrections)
    expect(reader("#summary")).to_have_text("6 speakers · 3 named")


def test_a_move_leaves_alone_whoever_talks_at_once(reader, visit):
    turns = (Turn(0, 9, "Ann Lee"), Turn(3, 5, "Bob Ray"), Turn(9, 12, "Cy Orr"))
    visit(result := Result("no words", turns))
    reader(".who").first.click()
    reader.tab.get_by_label("From second").fill("2")
    reader("#takers").get_by_role("button", name="Cy Orr").click()
    assert reader.saved().turns == Show(result).move(2, 9, "Cy Orr", speaker="Ann Lee").turns


def test_edited_words_leave_the_others_as_they_were(reader, visit):
    visit(result := talk(("Ann Lee", "Anne -Marie met premier Bly at at the hall")))
    expect(reader(".paragraph p")).to_have_text("Anne-Marie met premier Bly at at the hall")
    reader.select("Bly", "Bly")
    reader.button("Edit words").click()
    reader.tab.keyboard.type("Bligh\n")
    reader(".paragraph").get_by_role("button", name="Edit").click()
    reader("#wording").fill("Anne-Marie met premier Bligh at the town hall")
    reader.button("Change").click()
    saved = reader.saved()
    assert text_of(saved.words) == "Anne-Marie met premier Bligh at the town hall"
    assert saved.corrections[:1] == Show(result).edit_words(4, 4.8, "Bligh").corrections
    untouched = [word.text for word in saved.words if word in result.words]
    assert untouched == ["Anne", "-Marie", "met", "premier", "at", "hall"]


def test_search_filter_and_quote(reader, visit):
    lines = [
        ("Ann Lee", "The Café, du port."),
        ("Bob Ray", "Which cafe du port?"),
        ("Ann Lee", "Ours."),
    ]
    visit(talk(*lines))
    reader.tab.keyboard.press("/")
    reader.tab.keyboard.type("CAFE du")
    expect(reader(".hit")).to_have_text(["Café,", "du", "cafe", "du"])
    reader.tab.keyboard.press("Enter")
    expect(reader("#hits")).to_have_text("2 of 2")
    expect(reader(".current")).to_have_text(["cafe", "du"])
    reader("#only").select_option(label="Ann Lee")
    expect(reader("#hits")).to_have_text("1 of 1")
    reader.type_name("Ann Lee", "Sue Fox")
    reader.expect_speakers("Sue Fox", "Sue Fox")

    reader("#only").select_option(label="Everybody")
    reader.select("cafe", "Ours.")
    reader.button("Copy quote").click()
    expect(reader(".notice")).to_contain_text("was copied")
    reader.paragraph("Ours.").get_by_role("button", name="Edit").click()
    reader.tab.keyboard.press("Control+v")
    quote = "“cafe du port?” (Bob Ray, talk, 0:05)\n“Ours.” (Sue Fox, talk, 0:08)"
    expect(reader("#wording")).to_have_value(quote)


def test_the_keyboard_plays_corrects_and_saves(reader, visit, result):
    visit(result, SOUND, "#t=9.2")
    expect(reader("#play")).to_be_enabled()
    keyboard = reader.tab.keyboard
    expect(reader(".now")).to_have_text("word9")
    keyboard.press("ArrowLeft")
    expect(reader(".now")).to_have_text("word4")
    keyboard.press("n")
    assert reader.playing() == pytest.approx(8, abs=0.05)
    keyboard.press("e")
    keyboard.type("Pen Nee")
    assert reader.warns_on_leaving()
    assert "Pen Nee" in Show.load(reader.download(lambda: keyboard.press("Control+s"))).names
    assert not reader.warns_on_leaving()
    keyboard.press("Control+z")
    reader.expect_speakers(*AS_MADE)
    keyboard.press("Control+Shift+z")
    expect(reader.field("Pen Nee")).to_have_value("Pen Nee")


# The history, and keeping it


def test_undo_goes_back_one_step_at_a_time(reader, visit, result):
    visit(Show(result).rename("speaker#2", "Di Poe", by="Eve").result)
    reader.type_name("Bob Ray", "Cy Orr")
    reader.type_name("Cy Orr", "Ed Roe")
    reader.button("Undo").click()
    expect(reader.field("Cy Orr")).to_have_value("Cy Orr")
    reader.on_card("Ann Lee", "Clear").click()
    expect(reader.button("Redo")).to_be_disabled()
    reader.double_click(reader.button("Undo"))
    reader.expect_speakers("Ann Lee", "Cy Orr", "speaker#1", "Di Poe", "Ann Lee")
    expect(reader.card("Ann Lee")).to_contain_text("97%")

    reader.choose("History…")
    reader("#steps li").filter(has_text="Eve").get_by_role("button").click()
    reader("#history").get_by_role("button", name="Close").click()
    reader.button("Undo").click()
    assert outcome(reader.saved()) == outcome(Show(result))
    reader.tab.reload()
    for _ in range(3):
        reader.button("Redo").click()
    expect(reader.button("Redo")).to_be_disabled()
    reader.expect_speakers("speaker#2", "Cy Orr", "speaker#1", "Di Poe", "speaker#2")


def test_work_survives_a_refused_download_and_a_reload(reader, visit, result):
    visit(result)
    reader.type_name("Bob Ray", "Cy Orr")
    refuse = "HTMLAnchorElement.prototype.click = function () { window.asked = this.download; }"
    reader.tab.evaluate(f"() => {{ {refuse}; }}")
    reader.button("Save").click()
    assert reader.tab.evaluate("asked") == "news-reviewed.json"  # and not the transcript's name
    expect(reader("#status")).to_have_text("Download started; draft kept")
    reader.tab.reload()
    expect(reader(".notice")).to_contain_text("restored")
    assert reader.saved().names == ["Ann Lee", "Cy Orr"]

    reader.choose("Discard the draft…")
    reader.button("Discard").click()
    reader.tab.reload()
    reader.expect_speakers(*AS_MADE)


def test_with_no_room_for_a_draft_a_download_is_not_trusted(reader, visit, result):
    visit(result)
    reader.tab.evaluate("() => { Storage.prototype.setItem = () => { throw new Error(); }; }")
    reader.type_name("Bob Ray", "Cy Orr")
    reader.download()
    expect(reader("#status")).to_have_text("Check that the download arrived")
    assert reader.warns_on_leaving()


def test_a_draft_reaches_another_analysis_only_when_asked(reader, visit, result):
    visit(result)
    reader.type_name("Bob Ray", "Cy Orr")
    visit(replace(result, turns=tuple(replace(t, end=t.end - 0.05) for t in result.turns)))
    reader.expect_speakers(*AS_MADE)
    reader.button("Apply it here").click()
    reader.tab.reload()
    expect(reader(".notice.warning")).to_have_count(0)
    assert reader.saved().names == ["Ann Lee", "Cy Orr"]


def test_a_saved_result_is_opened_and_another_shows_refused(reader, visit, result, tmp_path):
    show = Show(result).rename("Bob Ray", "Cy Orr").edit_words(0, 0.9, "Hello")
    show.save(tmp_path / "ours.json")
    Show(replace(show.result, uri="sport")).save(tmp_path / "sport.json")
    (tmp_path / "broken.json").write_text("{")
    visit(result)
    reader.type_name("speaker#1", "Di Poe")
    told = {"broken": "not a result", "sport": "another show", "ours": "added 2 corrections"}
    for stem, message in told.items():
        reader("#saved").set_input_files(tmp_path / f"{stem}.json")
        expect(reader(".notice")).to_contain_text(message)
    saved = reader.saved()
    assert (saved.names, saved.words[0].text) == (["Ann Lee", "Cy Orr", "Di Poe"], "Hello")


# Layout and odd results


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
