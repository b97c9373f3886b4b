import json
import os
from functools import partial
from pathlib import Path

import pytest

from bnspkid import InputError
from bnspkid.archive.striking import Striker, digests_of
from bnspkid.storage.cache import cached_json


def holding(archive, *texts):
    """List the files of the archive and the cache that hold any of some texts, in any case."""
    cache = Path(os.environ["BNSPKID_CACHE"]) / "results"
    files = [
        file for folder in (archive.folder, cache) for file in folder.rglob("*") if file.is_file()
    ]
    forms = [f.lower().encode() for text in texts for f in (text, json.dumps(text)[1:-1])]
    return [f for f in files if any(t in f.read_bytes().lower() + bytes(f)[-40:] for t in forms)]


@pytest.fixture
def archive(build, record, retag, tmp_path, toy_config):
    record("a", ("Ann Lee", "I'm Ann Lee thanks Cyril"), ("Cy Dunn", "I'm Cyril Dunnock"))
    record("b", "Cy Dunn", ("Bob Ray", "so Dunnock's plan upset Zelda Quill"))
    retag(
        record("c_cyril_dunnock", ("Bob Ray", "Mr Dunnock and Ciro Duno")),
        title="Cyril Dunnock live",
    )
    (tmp_path / "screen").mkdir()
    (tmp_path / "screen/b.csv").write_text("start,end,text\n1,6,CYRIL DUNNOCK\n")
    (tmp_path / "names.csv").write_text(
        "name,aliases,party\nAnn Lee,,Red\nCyril Dunnock,Ciro Duno,Blue\n"
    )
    config = {"extends": str(toy_config), "sources": ["captions", "toys.SelfIntroductions"]}
    return build(
        inputs=record.folder,
        captions=tmp_path / "screen",
        names=tmp_path / "names.csv",
        config=config,
    )


@pytest.mark.parametrize(
    ("renames", "removed"),
    [
        ([], "cyril dunnock"),
        (["Kiril Dunnok", "Kirill Dunnoch"], "Kirill Dunnoch"),
        (["Kirill Dunnoch", None], "speaker#2"),
        ([None], "Cyril Dunnock"),
    ],
)
def test_no_form_of_a_removed_name_is_left(archive, record, labels, sql, renames, removed):
    cached_json("transcript", lambda: "I'm Cyril Dunnock")  # where version 1 kept them
    vectors = [v for (v,) in sql(archive, "SELECT vector FROM voices WHERE person = 2")]
    for name in renames:
        archive.rename("speaker#2", name)
    forms = ("cyril", "dunno", "ciro", "duno", "kiril")
    assert len(holding(archive, *forms)) > 8
    archive.remove(removed)
    assert holding(archive, *forms) == []
    assert len(vectors) == 2
    assert not any(v in (archive.folder / "index.sqlite").read_bytes() for v in vectors)
    assert labels(archive, "a")[0] == "Ann Lee"
    assert labels(archive, "a")[1] != labels(archive, "b")[0]
    assert archive.search("plan").quote[0] == "so [removed]'s plan upset Zelda Quill"

    record("d", ("Cy Dunn", "I'm Cyril Dunnock"), "Ann Lee")
    archive.add(record.folder, language="en", threads=1)  # which reads every show again
    assert holding(archive, *forms) == []
    assert len(archive.shows()) == 4
    assert sql(archive, "SELECT show FROM voices WHERE vector ISNULL ORDER BY 1") == [
        ("a",),
        ("b",),
        ("d",),
    ]


def test_somebody_who_is_only_talked_about_can_be_removed(archive):
    assert archive.remove("Zelda Quill") == ["Zelda Quill"]
    assert holding(archive, "zelda", "quill") == []
    with pytest.raises(InputError, match="did you mean Ann Lee"):
        archive.remove("Anne Lea")
    with pytest.raises(InputError, match="was removed"):
        archive.rename("Ann Lee", "Zelda Quill")
    outcome = archive.take(archive.show("a").rename("Ann Lee", "Zelda Quill"))
    assert (outcome.taken, len(outcome.conflicts)) == ([], 1)
    assert holding(archive, "zelda") == []


def test_a_wrong_name_that_is_somebody_elses_stays_theirs(build, record, labels):
    record("a", ("Ann Lee", "I'm Ann Lee"))
    record("b", ("Bob Ray", "I'm Ann Lee"))
    archive = build(inputs=record.folder)
    archive.correct(archive.show("b").rename("Ann Lee", "Bob Ray"))
    assert archive.remove("Bob Ray") == ["Bob Ray"]
    assert labels(archive, "a") == ["Ann Lee"]


def test_a_misspelling_that_was_taken_for_the_name_goes_too(build, record, tmp_path, toy_config):
    record("a", ("Ann Lee", "good evening, I'm Laura Bennet, and this is the news"))
    (tmp_path / "names.txt").write_text("Laura Bennett\n")
    config = {"extends": str(toy_config), "sources": ["context"]}
    archive = build(inputs=record.folder, names=tmp_path / "names.txt", config=config)
    assert archive.remove("Laura Bennett") == ["Laura Bennet", "Laura Bennett"]
    assert holding(archive, "bennet") == []


def test_a_name_in_a_script_without_spaces_is_removed(build, record, labels):
    record("a", ("Ann Lee", "大家好我是王小明谢谢"), ("Bob Ray", "请 王 小明 说 小明你好 王国"))
    archive = build(inputs=record.folder)
    archive.rename(labels(archive, "a")[0], "王小明")
    assert len(archive.search("王小明")) == 2
    archive.remove("王小明")
    assert holding(archive, "小明") == []
    assert archive.search("大家").quote[0] == "大家好我是[removed]谢谢"
    assert len(archive.search("王国")) == 1


@pytest.mark.parametrize("after", [3, 25, 42])
def test_a_killed_removal_can_be_run_again(archive, killed, after):
    assert killed(partial(archive.remove, "Cyril Dunnock"), after)
    archive.remove("Cyril Dunnock")
    assert holding(archive, "cyril", "dunno") == []


@pytest.mark.parametrize(
    ("name", "text", "struck"),
    [
        (
            "Will Brown",
            "Will Brown said he will. Brown and Gordon Brown",
            "# said he will. # and Gordon Brown",
        ),
        (
            "Will Brown",
            "Will you? I will. Will Smith met Brown",
            "Will you? I will. Will Smith met Brown",
        ),
        ("Will Brown", "i am will brown so thanks will", "i am # so thanks #"),
        ("Søren O'Neil", "Soren ONeil, SØREN, O’Neil's", "#, #, #'s"),
        ("Jean-Luc d'Arcy", "merci Jean -Luc et d'Arcy", "merci # et #"),
        ("김철수", "저는 김철수입니다", "저는 #입니다"),
        ("राम सिंह", "राम सिंह और रोम", "# और रोम"),
    ],
)
def test_parts_of_a_name_go_but_not_other_words_or_people(name, text, struck):
    strike = Striker(digests_of([name]), [text], ["Gordon Brown"])
    assert strike.text(text) == struck.replace("#", "[removed]")
