"""The review page's history, drafts and saved results."""

from dataclasses import replace

from browsing import expect, outcome
from page_shows import AS_MADE

from bnspkid import Show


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
