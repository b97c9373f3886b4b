import json
import random
import shutil
from dataclasses import replace
from functools import partial

import pytest
import toys

import bnspkid
from bnspkid import InputError, Show
from bnspkid.archive import relinking


def named(archive, show, at, name, **options):
    """Return a show with a new name for the speaker of one turn, as its page would save it."""
    page = archive.show(show)
    return page.rename(page.turns[at].speaker, name, **options)


@pytest.mark.parametrize("retagged", [False, True])
def test_a_recorder_that_rotates_its_files_loses_no_show(build, record, labels, retag, retagged):
    latest = record("latest", ("Ann Lee", "good morning"), "Bob Ray")
    archive = build(inputs=record.folder)
    archive.correct(named(archive, "latest", 0, "Ann Lee"))
    page = named(archive, "latest", 1, "Bob Ray")
    monday = latest.rename(latest.with_stem("monday"))
    if retagged:
        retag(monday, title="Monday")
    record("latest", ("Cy Dunn", "good evening"), "Di Wu", "Ed Fox")
    archive.add(record.folder, threads=1)
    archive.correct(page)
    assert labels(archive, "monday") == ["Ann Lee", "Bob Ray"]
    assert archive.show("latest").names == []
    assert archive.search("good").set_index("show").quote.to_dict() == {
        "monday": "good morning",
        "latest": "good evening",
    }
    assert archive.show("monday").result.audio == str(monday)
    assert sorted(f.name for f in archive.folder.glob("shows/*.json")) == [
        "latest.json",
        "monday.json",
    ]


def test_an_overwritten_recording_keeps_its_show_and_lends_nothing(build, record, labels):
    latest = record("latest", ("Ann Lee", "I'm Ann Lee"), "Bob Ray")
    archive = build(inputs=record.folder)
    archive.correct(named(archive, "latest", 1, "Bob Ray"))
    record("elsewhere", "Cy Dunn", "Di Wu").replace(latest)  # the old transcript stays behind
    archive.add(latest, threads=1)
    (former,) = set(archive.shows().show) - {"latest"}
    assert labels(archive, former) == ["Ann Lee", "Bob Ray"]
    assert archive.show(former).result.audio is None
    assert (archive.show("latest").names, archive.show("latest").words) == ([], ())


def test_new_tags_and_further_recording_keep_renames_and_cleared_names(
    build, record, labels, retag, calls
):
    script = [("Ann Lee", "I'm Ann Lee"), "Bob Ray"]
    path = record("live", *script, seed=1)
    archive = build(inputs=record.folder)
    archive.rename("Ann Lee", None)
    archive.rename(labels(archive, "live")[1], "Bob Ray")
    unnamed = labels(archive, "live")[0]
    retag(path, date="2024-03-05")
    calls()
    assert archive.add(record.folder, threads=1).shows == []
    assert (calls(), archive.shows().date[0]) == ({}, "2024-03-05")
    record("live", *script, ("Ann Lee", "I'm Ann Lee"), "Cy Dunn", "Bob Ray", seed=1)
    assert archive.add(record.folder, threads=1).shows == ["live"]
    assert labels(archive, "live") == [unnamed, "Bob Ray", unnamed, "speaker#3", "Bob Ray"]


def test_every_kind_of_correction_is_taken_from_a_saved_result(build, labels, cli, tmp_path):
    archive = build()
    page = archive.show("mon/news").rename("Ann Lee", None)
    page = page.merge("Cy Dunn", page.turns[1].speaker).move(2, 4, None).edit_words(8, 9, "howdy")
    page.save(saved := tmp_path / "saved.json")
    code, _, said = cli("people", "correct", archive.folder, saved)
    assert (code, "leaving the speaker at 0:00 unnamed; merging" in said) == (0, True)
    ann, stranger, _, *rest = labels(archive, "mon/news")
    assert rest == ["Cy Dunn", "Cy Dunn"]
    assert labels(archive, "tue/news") == ["Cy Dunn", ann]
    assert ann.startswith("speaker#")
    assert list(archive.where(stranger).show) == ["mon/news"]  # the number is nobody else's
    assert archive.search("howdy").person[0] == "Cy Dunn"
    assert Show.load(archive.folder / "shows/mon/news.json").corrections == page.corrections
    assert cli("people", "correct", archive.folder, saved)[2] == "corrections taken: none\n"


def test_a_name_typed_into_a_saved_file_is_taken(build, labels, tmp_path):
    archive = build()
    document = json.loads((archive.folder / "shows/tue/news.json").read_text("utf-8"))
    document["turns"][0]["speaker"] = "Bob Ray"
    (tmp_path / "typed.json").write_text(json.dumps(document))
    assert archive.correct(tmp_path / "typed.json") == ["Bob Ray"]
    assert labels(archive, "mon/news")[1] == "Bob Ray"


def test_an_older_page_reverts_nothing_and_a_conflict_is_reported(build, labels, cli, tmp_path):
    archive = build()
    older = named(archive, "wed/news", 2, "Bob Rey", by="Kim")
    archive.correct(older)
    archive.correct(named(archive, "wed/news", 2, "Bob Ray", by="Lou"))
    assert archive.correct(older.rename(older.turns[0].speaker, "Di Wu")) == ["Di Wu"]
    assert labels(archive, "wed/news") == ["Di Wu", "Ann Lee", "Bob Ray"]

    older.rename("Bob Rey", "Rob Bay", by="Kim").rename("Ann Lee", "Anne Lee").save(
        tmp_path / "kim.json"
    )
    code, _, said = cli("people", "correct", archive.folder, tmp_path / "kim.json")
    assert code == 2
    assert (
        "Rob Bay was not applied, as it conflicts with naming the speaker at 0:16 Bob Ray (Lou"
        in said
    )
    assert labels(archive, "wed/news") == ["Di Wu", "Anne Lee", "Bob Ray"]
    assert archive.history().set_index("text").state["Rob Bay"] == "conflict"
    with pytest.raises(InputError, match="Rob Bay was not applied"):
        archive.correct(tmp_path / "kim.json")
    assert archive.correct(named(archive, "wed/news", 2, "Rob Bay")) == ["Rob Bay"]


def test_an_undone_name_is_withdrawn_from_every_show(build, labels):
    archive = build()
    bob = labels(archive, "tue/news")[0]
    assert archive.elsewhere("tue/news") == {bob: 2, "Ann Lee": 3}
    archive.correct(named(archive, "tue/news", 0, "Bob Ray"))
    archive.correct(archive.show("tue/news").undo())
    assert labels(archive, "mon/news")[1] == bob
    archive.rename("Ann Lee", "Anne Leigh")
    archive.undo(archive.history().id.iloc[-1])
    assert len(archive.where("Ann Lee")) == 4
    assert list(archive.history("tue/news").state) == ["undone", "applied", "undone", "applied"]


def test_a_result_of_another_recording_with_the_same_stem_is_refused(
    build, record, labels, toy_config, tmp_path
):
    own = record("news", "Ann Lee", "Bob Ray")
    archive = build(inputs=record.folder)
    other = toys.write_show(tmp_path / "other/news", [("Cy Dunn", ""), ("Di Wu", "")])
    for show in (
        bnspkid.identify(other, transcript=other.with_suffix(".json"), config=toy_config),
        build("another", other.parent).show("news"),
    ):
        with pytest.raises(InputError, match="a recording that the archive does not hold"):
            archive.correct(show.rename("speaker#1", "Cy Dunn"))
    copy = shutil.copy(own, tmp_path / "copy.flac")
    archive.correct(bnspkid.identify(copy, config=toy_config).rename("speaker#1", "Ann Lee"))
    assert archive.show("news").names == ["Ann Lee"]


@pytest.mark.parametrize("established", [50, 1])
def test_two_names_for_one_voice_undo_its_link(build, labels, monkeypatch, established):
    monkeypatch.setattr(relinking, "_ESTABLISHED", established)
    archive = build()
    archive.correct(named(archive, "mon/news", 1, "Bob Ray"))
    outcome = archive.take(named(archive, "tue/news", 0, "Bea Ray"))
    assert "Bob Ray in mon/news, which stands" in outcome.notes[0]
    assert (labels(archive, "mon/news")[1], labels(archive, "tue/news")[0]) == (
        "Bob Ray",
        "Bea Ray",
    )


def test_somebody_else_in_one_show_changes_no_other(build, labels):
    archive = build()
    (correction,) = named(archive, "tue/news", 1, None).corrections
    archive.take("tue/news", [replace(correction, only_here=True)])
    assert list(archive.where("Ann Lee").show) == ["mon/news", "wed/news", "wed/talk"]
    archive.rename(labels(archive, "tue/news")[1], "Amy Lee")
    assert list(archive.where("Amy Lee").show) == ["tue/news"]
    assert len(archive.where("Ann Lee")) == 3


def test_giving_away_a_voices_only_turn_renames_it_nowhere_else(build, labels):
    archive = build()
    archive.correct(archive.show("tue/news").move(8, 16, "Cy Orr"))
    archive.rename("Cy Orr", "Cyrus Orr")
    assert labels(archive, "tue/news")[1] == "Cyrus Orr"
    assert len(archive.where("Ann Lee")) == 3


class Station:
    """A recorder and its archivists, with what each speaker of each recording should be called."""

    def __init__(self, archive, record, retag, killed, seed):
        self.archive, self.record, self.retag, self.killed = archive, record, retag, killed
        self.random, self.tapes, self.pages, self.serial = random.Random(seed), [], [], 0

    def run(self):
        self.archive.add(self.record.folder, threads=1)
        shows = self.archive.shows()
        names = dict(zip(shows.recording, shows.show, strict=True))
        for tape in self.tapes:
            tape["show"] = names[str(tape["path"])]
        assert len(shows) == len(self.tapes)

    def kill(self):
        self.killed(
            partial(self.archive.add, self.record.folder, threads=1), self.random.randrange(25)
        )

    def add(self):
        if any(tape["path"].stem == "latest" for tape in self.tapes):
            self.move(next(tape for tape in self.tapes if tape["path"].stem == "latest"))
        tape = {
            "script": self.random.sample(list(toys.PITCH), 2),
            "seed": len(self.tapes),
            "said": {},
        }
        self.tapes.append(
            tape | {"path": self.record("latest", *tape["script"], seed=tape["seed"])}
        )

    def move(self, tape=None):
        tape = tape or self.random.choice(self.tapes)
        tape["path"] = tape["path"].rename(tape["path"].with_stem(self._word("day")))

    def tag(self):
        self.retag(self.random.choice(self.tapes)["path"], title=self._word("title"))

    def grow(self):
        tape = self.random.choice(self.tapes)
        tape["script"].append(
            self.random.choice([p for p in toys.PITCH if p != tape["script"][-1]])
        )
        self.record(tape["path"].stem, *tape["script"], seed=tape["seed"])

    def open(self):
        """Correct a page, which is handed in at any later time."""
        self.run()
        tape = self.random.choice(self.tapes)
        at = self.random.randrange(len(tape["script"]))
        person = tape["script"][at]
        name = self.random.choice([None, self._word(f"{person} "), self._word(f"{person} ")])
        self.pages.append((tape, person, name, named(self.archive, tape["show"], at, name)))

    def correct(self):
        if not self.pages:
            self.open()
        tape, person, name, page = self.pages.pop(self.random.randrange(len(self.pages)))
        self.killed(partial(self.archive.take, page), self.random.randrange(12))
        last = tape["said"].get(person)
        unseen = last and last[1] not in {each.id for each in page.corrections}
        expected = bool(unseen and last[0] != name)
        assert bool(self.archive.take(page).conflicts) == expected
        if not expected:
            tape["said"][person] = name, page.corrections[-1].id
        assert page.corrections[-1].id in set(self.archive.history().id)

    def check(self):
        self.run()
        for tape in self.tapes:
            show = self.archive.show(tape["show"])
            assert Show.load(self.archive.folder / f"shows/{tape['show']}.json").turns == show.turns
            for person, turn in zip(tape["script"], show.turns, strict=True):
                name = show.speaker(turn.speaker).name
                assert name is None or name.startswith(person)
                assert name == tape["said"].get(person, [name])[0]

    def _word(self, start):
        self.serial += 1
        return f"{start}{self.serial}"


@pytest.mark.parametrize("seed", range(3))
def test_no_correction_is_lost_or_given_to_another_voice(build, record, retag, killed, seed):
    station = Station(None, record, retag, killed, seed)
    station.add()
    station.archive = build(inputs=record.folder)
    steps = [
        "add",
        "move",
        "tag",
        "grow",
        "kill",
        "open",
        "open",
        "correct",
        "correct",
        "check",
    ] * 3
    station.random.shuffle(steps)
    for step in [*steps, "check"]:
        getattr(station, step)()
    assert sum(len(tape["said"]) for tape in station.tapes) > 1
