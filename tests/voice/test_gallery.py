import os
import unicodedata
from pathlib import Path

import pytest
import toys

import bnspkid
from bnspkid import Gallery, InputError
from bnspkid.formats.audio import write_flac
from bnspkid.storage.folders import cache_folder
from bnspkid.voice.gallery import add_clip, read_gallery, remove_person

SPEECH = toys.voice("Ann Lee", 6)


def test_stray_files_and_other_spellings_make_no_new_people(tmp_path):
    decomposed = unicodedata.normalize("NFD", "Zoé Roy")
    for clip in (f"{decomposed}/a.FLAC", "Zoé_Roy.flac", "Bo Ek/2024/b.flac", "__MACOSX/c.flac"):
        write_flac(SPEECH, tmp_path / clip)
    for stray in ("Bo Ek/._b.flac", "Bo Ek/photo.jpg", ".DS_Store", "notes.txt"):
        (tmp_path / stray).write_text("stray")
    (tmp_path / "Empty Folder").mkdir()
    assert [(m.name, len(m.clips)) for m in read_gallery(tmp_path)] == [
        ("Bo Ek", 1),
        ("Zoé Roy", 2),
    ]


@pytest.mark.parametrize(
    "name", ["../../Evil", "<script>A</script>", "=1+2", "A/B %41", ".Hidden", "J. Doe Jr.", "@Ann"]
)
def test_any_name_stays_text_inside_the_gallery(tmp_path, name):
    path = add_clip(tmp_path / "voices", name, SPEECH)
    assert path.resolve().parents[1] == tmp_path / "voices"
    assert [member.name for member in read_gallery(tmp_path / "voices")] == [name]


@pytest.mark.parametrize("name", ["speaker#2", "..", " ", "x" * 300])
def test_what_is_no_name_is_refused(tmp_path, name):
    with pytest.raises(InputError, match="can't be enrolled"):
        add_clip(tmp_path, name, SPEECH)


def test_short_and_shared_clips_are_refused_and_nothing_is_stored(tmp_path, toy_config):
    gallery = Gallery(tmp_path / "voices", config=toy_config)
    show = toys.write_show(tmp_path / "show", [("Ann Lee", ""), ("Bob Ray", "")])
    with pytest.raises(InputError, match=r"holds 2 voices.*--start 0.0 --end 8.0"):
        gallery.add("Ann Lee", SPEECH, show)
    with pytest.raises(InputError, match=r"3\.0 s of speech"):
        gallery.add("Ann Lee", show, end=3)
    assert not gallery.folder.exists()
    gallery.add("Bob Ray", show, start=8)
    assert bnspkid.identify(show, voices=gallery, config=toy_config).names == ["Bob Ray"]


def test_removing_a_person_leaves_nothing_of_them(tmp_path, toy_config):
    folder = toys.write_gallery(tmp_path / "voices", ["Ann Lee"])
    cache = Path(os.environ["BNSPKID_CACHE"], "results")
    bnspkid.identify(SPEECH, voices=folder, config=toy_config)
    before = set(cache.glob("*"))
    write_flac(toys.voice("Bob Ray", 9), folder / "bob_ray.flac")
    for _ in range(2):  # the second clip leaves a model of the first behind
        bnspkid.identify(SPEECH, voices=folder, config=toy_config)
        toys.write_gallery(folder, ["Bob Ray"])
    assert set(cache.glob("*")) > before
    Gallery(folder).remove("BOB RAY")
    assert set(cache.glob("*")) == before
    assert [path.name for path in folder.iterdir()] == ["Ann Lee"]
    with pytest.raises(InputError, match="did you mean Ann Lee"):
        Gallery(folder).remove("Anne Lee")


def test_removing_a_person_deletes_their_clips_and_nothing_else(tmp_path, cli):
    voices = toys.write_gallery(tmp_path / "voices", ["Ann Lee", "Bob Ray"])
    (voices / "Ann Lee/consent.pdf").write_text("signed")
    code, _, said = cli("voices", "remove", "Ann Lee", "--voices", voices)
    assert (code, "consent.pdf" in said) == (0, True)
    assert [path.name for path in (voices / "Ann Lee").iterdir()] == ["consent.pdf"]
    assert (
        "not enrolled, with no sound file: Ann Lee" in cli("voices", "list", "--voices", voices)[2]
    )
    cli("voices", "remove", "Bob Ray", "--voices", voices)
    assert not (voices / "Bob Ray").exists()


def test_removing_a_person_forgets_the_model_made_under_their_earlier_name(tmp_path):
    voices = toys.write_gallery(tmp_path / "voices", ["Ann Lee"])
    read_gallery(voices)[0].model(toys.Scorer(), "key")
    assert any(cache_folder("results").iterdir())
    (voices / "Ann Lee").rename(voices / "Anne Leigh")
    remove_person(voices, "Anne Leigh")
    assert not any(cache_folder("results").iterdir())
