import pytest

from bnspkid import InputError
from bnspkid.evaluation import Trials, read_scores, read_trials, write_scores

PAIRS = [("a/1.wav", "a/2.wav", True), ("a/1.wav", "NA", False)]


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        (tmp_path / "list").write_bytes(text.encode(encoding))
        return tmp_path / "list"

    return save


def listed(trials):
    rows = zip(trials.enrolments, trials.tests, trials.same, strict=True)
    return [(trials.names[first], trials.names[second], same) for first, second, same in rows]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        "1 a/1.wav a/2.wav\n0 a/1.wav NA\n",
        "a/1.wav a/2.wav target\na/1.wav NA nontarget",
        "a/1.wav a/2.wav 1\na/1.wav NA 0",
        "\r\n# the dev list\r\n  a/1.wav\ta/2.wav  TARGET \r\n\r\na/1.wav NA NonTarget\r\n\r\n",
        "label,enrol,test\n1,a/1.wav,a/2.wav\n,,\n0, a/1.wav, NA\n",
        "Our trials\n\ntest,,enroll,label,\na/2.wav,,a/1.wav,1.0,\nNA,,a/1.wav,0.0,\n",
        '"a/1.wav";"a/2.wav";TRUE\n"a/1.wav";"NA";FALSE\n',
        "1\ta/1.wav\ta/2.wav\n0\ta/1.wav\tNA\n",
    ],
)
def test_a_list_reads_the_same_however_it_was_saved(saved, text, encoding):
    assert listed(read_trials(saved(text, encoding))) == PAIRS


def test_numbered_recordings_are_not_taken_for_labels(saved):
    assert listed(read_trials(saved("1 0 nontarget\n0 01 target"))) == [
        ("1", "0", False),
        ("0", "01", True),
    ]


def test_a_list_may_withhold_its_answers(saved):
    assert read_trials(saved("a b\na c\n")).same is None


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n", "is empty"),
        ("1 a b\n\n2 a c\n", "line 3: '2' is not"),
        ("a b target\na c targte\n", "line 2: 'targte' is not"),
        ("1,a,b\n#N/A,a,c\n", "line 2: '#N/A' is not"),
        ("1 a b\n1 a\n", "line 2: has too few"),
        ("1 a b\n1 a b c\n", "line 2: expected"),
        ("1 a b c d\n", "line 1: expected"),
    ],
)
def test_a_bad_line_is_named(saved, text, message):
    with pytest.raises(InputError, match=f"list: {message}"):
        read_trials(saved(text))


def test_scores_are_matched_to_trials_in_any_order(saved, tmp_path):
    trials = Trials.all_pairs(["Ann Lee/1", "b", "c"], ["A", "A", "B"])
    write_scores(tmp_path / "scores", trials, [0.5, -1, 2e-9])
    assert read_scores(tmp_path / "scores", trials).tolist() == [0.5, -1, 2e-9]
    trials = Trials.all_pairs("abc", ["A", "A", "B"])
    assert read_scores(saved("3 b c\n9 x y\n1,5 a b\n2 a c"), trials).tolist() == [1.5, 2, 3]
    with pytest.raises(InputError, match="no score for 2 of the trials, such as 'a c'"):
        read_scores(saved("a b 1"), trials)
    with pytest.raises(InputError, match="line 2: 'nan' is not a score"):
        read_scores(saved("a b 1\na c nan"), trials)


def test_pairs_within_one_session_are_left_out():
    trials = Trials.all_pairs("abcd", list("AAAB"), sessions=list("xxyx"))
    assert [pair[:2] for pair in listed(trials) if pair[2]] == [("a", "c"), ("b", "c")]
    assert len(trials) == 5
