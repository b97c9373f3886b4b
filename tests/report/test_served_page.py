"""The review page with its server, through to the result file and the archive."""

from dataclasses import replace

import pytest
import toys
from browsing import expect, outcome
from serving import served

from bnspkid import Archive, Show
from bnspkid.formats.segments import text_of


@pytest.fixture
def file(result, tmp_path):
    Show(result).save(path := tmp_path / "news.json")
    return path


@pytest.fixture
def archive(tmp_path, toy_config):
    """Ann Lee names herself on Monday, and is heard again on Tuesday, after Bob Ray."""
    radio = tmp_path / "radio"
    toys.write_show(radio / "monday", [("Ann Lee", "I'm Ann Lee"), ("Bob Ray", "")], 0)
    toys.write_show(radio / "late" / "tuesday #2", [("Bob Ray", ""), ("Ann Lee", "")], 1)
    archive = Archive(tmp_path / "archive")
    archive.add(radio, transcripts=radio, config=toy_config, threads=1)
    return archive


def settle(reader):
    expect(reader("#status")).to_have_text("Saved")


def test_each_correction_is_saved_at_once_and_can_be_undone_later(reader, file, result):
    with served(file) as server:
        reader.tab.goto(server.invitation)
        reader.type_name("Bob Ray", "Cy Orr")
        reader.paragraph("word20").locator(".who").click()
        reader("#takers").get_by_role("button", name="Cy Orr").click()
        settle(reader)
        show = Show(result).rename("Bob Ray", "Cy Orr")
        assert outcome(Show.load(file)) == outcome(show.move(19, 24, "Cy Orr"))
        assert not reader.warns_on_leaving()
        assert reader.tab.evaluate("localStorage.length") == 0
    with served(file) as server:
        reader.tab.goto(server.url)
        reader.button("Undo").click()
        settle(reader)
    assert outcome(Show.load(file)) == outcome(show)


def test_a_colleagues_correction_is_not_overwritten(reader, file):
    with served(file) as server:
        reader.tab.goto(server.url)
        Show.load(file).rename("Bob Ray", "Di Poe", by="Eve").save(file)
        reader.type_name("Bob Ray", "Cy Orr")
        expect(reader(".notice.warning")).to_contain_text("Eve")
        assert Show.load(file).names == ["Ann Lee", "Di Poe"]
        reader.type_name("Di Poe", "Cy Orr")  # now that it has been seen
        settle(reader)
    assert Show.load(file).names == ["Ann Lee", "Cy Orr"]


def test_a_correction_that_cannot_be_saved_is_kept_and_sent_again(reader, file):
    with served(file) as server:
        reader.tab.goto(server.url)
        away = file.rename(file.with_name("away"))
        reader.type_name("Bob Ray", "Cy Orr")
        expect(reader(".notice.warning")).to_contain_text("Not saved")
        assert reader.warns_on_leaving()
        away.rename(file)
        reader.tab.keyboard.press("Control+s")
        settle(reader)
        expect(reader(".notice.warning")).to_have_count(0)
        assert "Cy Orr" in Show.load(file).names
    reader.type_name("Ann Lee", "Di Poe")
    expect(reader(".notice.warning")).to_contain_text("still running")
    assert "Di Poe" in Show.load(reader.download(reader.button("Download a copy").click)).names


@pytest.mark.parametrize("video", [("news.ts", "mpeg4", "mp2")], indirect=True)
def test_a_broadcast_stream_that_no_browser_plays_has_sound_and_stills(reader, video, tmp_path):
    Show(replace(video.result, duration=25.0)).save(tmp_path / "news.json")
    with served(tmp_path / "news.json") as server:
        reader.tab.goto(server.url + "#t=10")
        expect(reader("#play")).to_be_enabled()
        assert reader.colour_of("#still") == "green"
        reader.word("word2").click()
        assert reader.playing() == pytest.approx(2, abs=0.05)
        assert reader.colour_of("#still") == "red"


def test_an_archive_is_corrected_from_its_overview(reader, archive):
    tuesday = "late/tuesday #2"
    with served(archive.folder) as server:
        reader.tab.goto(server.url)
        reader("a[href*=tuesday][href*='speaker=Ann']").first.evaluate("(link) => link.click()")
        expect(reader(".card.target")).to_have_attribute("aria-label", "Ann Lee")
        expect(reader(".paragraph:has(.now) .who")).to_have_text("Ann Lee")
        expect(reader.card("Ann Lee")).to_contain_text("changes in 1 other show too")
        expect(reader("#play")).to_be_enabled()

        reader.type_name("Ann Lee", "Anne Leigh")
        settle(reader)
        assert archive.show("monday").names == ["Anne Leigh"]
        reader.button("Only in this show").click()
        settle(reader)
        assert (archive.show("monday").names, archive.show(tuesday).names) == (
            ["Ann Lee"],
            ["Anne Leigh"],
        )
        reader(".paragraph").first.get_by_role("button", name="Edit").click()
        reader("#wording").fill("Good evening")
        reader.button("Change").click()
        settle(reader)
        assert text_of(archive.show(tuesday).words).startswith("Good evening")

        reader("#overview").click()
        expect(reader("body")).to_contain_text("Anne Leigh")


def test_a_download_from_an_archives_own_page_goes_back_into_it(reader, archive):
    reader.tab.goto((archive.folder / "shows" / "monday.html").as_uri())
    reader.on_card("Ann Lee", "Somebody else").click()
    reader.tab.keyboard.type("Di Poe\n")
    reader(".who").last.click()
    reader.tab.keyboard.type("Cy Orr\n")
    archive.correct(reader.download())
    assert archive.show("monday").names == ["Di Poe", "Cy Orr"]
    assert not {"Di Poe", "Cy Orr"} & set(archive.show("late/tuesday #2").names)
    reader.tab.reload()  # the archive has written the page again, with what the draft held
    reader.expect_speakers("Di Poe", "Cy Orr")
    assert reader.tab.evaluate("localStorage.length") == 0
