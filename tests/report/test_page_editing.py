"""Correcting names, turns and words on the review page."""

import pytest
from browsing import expect, outcome
from page_shows import AS_MADE, SOUND, talk

from bnspkid import Show
from bnspkid.core.corrections import in_force
from bnspkid.core.names import is_anonymous
from bnspkid.core.result import Result
from bnspkid.core.timeline import Turn
from bnspkid.formats.segments import text_of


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
