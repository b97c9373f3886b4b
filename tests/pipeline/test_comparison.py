import pytest

from bnspkid import InputError, Result, Show, Speaker, Turn, evaluate
from bnspkid.formats import table

TURNS = Turn(0, 10, "Ann Lee"), Turn(10, 20, "Bo Ek"), Turn(19, 30, "Ann Lee")


def show(*turns, uri="news", **more):
    return Show(Result(uri, turns, **more))


@pytest.fixture
def folder(tmp_path):
    def write(name, files):
        for file, turns in files.items():
            table.write([Result("news", turns)], tmp_path / name / file)
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    "files",
    [
        {"1.rttm": TURNS[:1], "2.rttm": TURNS[1:]},
        {"ann.rttm": TURNS[::2], "bo.csv": TURNS[1:2]},
        {"1.rttm": TURNS[:2], "2.rttm": TURNS[1:], "copy.rttm": TURNS},
        {"news.rttm": TURNS, "news.json": (Turn(0, 30, "speaker#1"),)},
    ],
    ids=["in time", "by speaker", "with repeats", "beside another format"],
)
def test_a_show_in_several_files_is_scored_whole(folder, files):
    parts, whole = folder("parts", files), folder("whole", {"news.rttm": TURNS})
    for sides in ((parts, whole), (whole, parts), (parts, parts)):
        total = evaluate(*sides, collar=0).total
        assert (total.diarization.rate, total.naming.rate, total.naming.total) == (0, 0, 31)


def test_two_versions_of_a_show_are_refused(folder):
    both = folder("both", {"old.rttm": TURNS, "new.rttm": (Turn(0, 30, "Ann Lee"),)})
    with pytest.raises(InputError, match=r"new\.rttm and .*old\.rttm give different turns"):
        evaluate(show(*TURNS), both)


@pytest.mark.parametrize(("true", "given"), [("Søren Ek", "Soren Ek"), ("Łukasz Æs", "Lukasz Aes")])
def test_a_name_is_the_same_without_its_special_letters(true, given):
    assert evaluate(show(Turn(0, 9, true)), show(Turn(0, 9, given))).total.naming.rate == 0


@pytest.mark.parametrize("label", ["speakerA", "SPEAKER_B", "spkC", "Speaker-D"])
def test_a_lettered_speaker_is_no_name(label):
    total = evaluate(show(Turn(0, 9, label)), show(Turn(0, 9, "speaker#1"))).total
    assert (total.naming.rate, total.speakers.expected) == (0, 0)


def test_two_systems_are_compared_show_by_show():
    def system(lost):
        return [show(Turn(lost + n % 2, 50, "Ann Lee"), uri=str(n)) for n in range(6)]

    truth = [show(Turn(0, 50, "Ann Lee"), uri=str(n)) for n in range(6)]
    worse, better = (evaluate(truth, system(lost), collar=0) for lost in (10, 5))
    gap = worse.compare(better).loc["err"]
    assert gap["difference"] == pytest.approx(10)
    assert gap["p"] < 0.001
    with pytest.raises(InputError, match="only one system"):
        worse.compare(evaluate(truth[1:], truth[1:]))


def test_the_plots_count_names_by_their_confidence():
    given = Turn(0, 10, "Ann Lee"), Turn(10, 20, "Cy Wu")
    speakers = Speaker("Ann Lee", 0.97), Speaker("Cy Wu", 0.55)
    found = evaluate(show(*TURNS), show(*given, speakers=speakers))
    assert found.plot_names().axes[0].lines[0].get_xydata().tolist() == [[0, 0], [1, 0], [2, 1]]
    drawn = found.plot_reliability().axes[0].lines[-1]
    assert drawn.get_xydata().tolist() == [[0.55, 0], [0.97, 1]]
