"""A saved result that somebody edits by hand loses neither the edit nor earlier corrections."""

import json

import pytest

import bnspkid
from bnspkid import Caption, Result, Show, Turn, Word
from bnspkid.core.record import with_corrections

TURNS = (Turn(0, 4, "A"), Turn(4, 8, "B"), Turn(8, 12, "C"), Turn(12, 16, "B"))
WORDS = tuple(Word(at, at + 1, f"w{at}", TURNS[at // 4].speaker) for at in range(16))
SHOW, PLAIN = Show(Result("news", TURNS, WORDS)), {"sources": []}


@pytest.fixture
def edited(tmp_path):
    def edit(change):
        show = bnspkid.name(SHOW, captions=[Caption(1, 2, "Live")])
        show = show.rename("speaker#2", "Bo Ray", by="ann").edit_words(1, 2, "evening", by="ann")
        show.save(path := tmp_path / "news.json")
        document = json.loads(path.read_text("utf-8"))
        change(document)
        path.write_text(json.dumps(document), "utf-8")
        return Show.load(path)

    return edit


def analysed_anew(show):
    fresh = bnspkid.name(SHOW, config=PLAIN).result
    return with_corrections(fresh, show.corrections)


def test_the_edit_and_the_earlier_corrections_outlive_a_new_analysis(edited):
    def change(document):
        document["words"][9]["text"] = "harbour"
        document["turns"][2]["speaker"] = "Cy Dunn"

    show = edited(change)
    assert [(each.kind, each.by) for each in show.corrections[:2]] == [
        ("name", "ann"),
        ("words", "ann"),
    ]
    assert len(show.captions) == 1
    for again in (show, analysed_anew(show)):
        assert [again.words[at].text for at in (1, 9)] == ["evening", "harbour"]
        assert [turn.speaker for turn in again.turns[1:]] == ["Bo Ray", "Cy Dunn", "Bo Ray"]


def test_the_edit_overrules_an_earlier_correction(edited):
    def change(document):
        document["words"][1]["text"] = "morning"
        document["turns"][3]["speaker"] = document["turns"][0]["speaker"]

    show = edited(change)
    for again in (show, bnspkid.name(show, config=PLAIN), analysed_anew(show)):
        assert again.words[1].text == "morning"
        assert again.turns[3].speaker == again.turns[0].speaker != again.turns[1].speaker
        assert again.turns[1].speaker == "Bo Ray"


@pytest.mark.parametrize("also_in_turns", [False, True])
def test_a_name_may_be_changed_in_the_list_of_speakers(edited, also_in_turns):
    def change(document):
        document["speakers"][1]["label"] = "Bo Rae"
        for turn in document["turns"][1::2] * also_in_turns:
            turn["speaker"] = "Bo Rae"

    show = edited(change)
    for again in (show, bnspkid.name(show, config=PLAIN), analysed_anew(show)):
        assert {again.turns[1].speaker, again.turns[3].speaker, again.words[5].speaker} == {
            "Bo Rae"
        }
    assert show.speaker("Bo Rae").confidence == 1


def test_a_name_that_is_replaced_by_a_label_stays_away(edited):
    show = edited(lambda document: document["speakers"][1].update(label="speaker#7"))
    assert [(each.kind, each.text) for each in show.corrections][-1] == ("clear", "Bo Ray")
    assert show.names == bnspkid.name(show, config=PLAIN).names == []
