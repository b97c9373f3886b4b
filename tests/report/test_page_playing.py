"""Playing sound and video on the review page."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
from browsing import expect
from page_shows import SOUND, crowd

from bnspkid.core.audio import RATE, Audio
from bnspkid.core.result import Result
from bnspkid.core.timeline import Word
from bnspkid.report.page import render_page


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
