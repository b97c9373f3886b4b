import numpy as np
import pytest

from bnspkid.text.context.model import shipped_model
from bnspkid.text.context.passages import CENTRE, COLUMNS, PLACES, SPECIAL, VALUES, Passages
from bnspkid.text.context.talk import Talk
from bnspkid.text.spelling import Spellings


def read(*turns):
    """Return each mention's passage, and the passage as words in their order."""
    words = [(word, who) for who, text in turns for word in text.split()]
    talk = Talk.of(*zip(*words, strict=True))
    reading, mentions = shipped_model().mentions(talk, "en", Spellings(()))
    known = zip(reading.words.tolist(), talk.tokens.keys, strict=True)
    spelt = dict(sorted(pair for pair in known if pair[0] > 100))
    passages = Passages(talk, reading, mentions, np.array(list(spelt), np.uint32))
    symbols = [*SPECIAL, *spelt.values()]
    rows = [passages[at] for at in range(len(mentions))]
    return rows, [" ".join(symbols[s] for s in own[own[:, 1].argsort(), 0]) for own in rows]


def test_the_person_in_question_has_one_stand_in_and_everybody_else_another():
    _, texts = read(("A", "Maria Novak met Peter Lindqvist today."), ("B", "Why, Maria?"))
    assert texts == [
        "[SEP] mary smith met david brown today . [SEP] why , mary ?",
        "[SEP] susan brown met john smith today . [SEP] why , susan ?",
        "[SEP] mary smith met david brown today . [SEP] why , mary ?",
    ]


def test_a_passage_tells_nothing_of_the_name():
    first, second = (
        read(("A", f"Here is {name} with the news."), ("B", "Good evening."))[0][0]
        for name in ("Maria Novak", "Helen Whitlock")
    )
    np.testing.assert_array_equal(first, second)


@pytest.mark.parametrize(("filler", "answered"), [(60, True), (200, False)])
def test_the_middle_of_a_long_turn_is_left_out_and_a_far_answer_too(filler, answered):
    _, (text,) = read(("A", "I met Maria Novak. " + "so " * filler + "listen."), ("B", "Yes."))
    assert "[MASK]" in text
    assert text.endswith("listen . [SEP] yes .") == answered
    assert len(text.split()) < 60


@pytest.mark.parametrize("seed", range(20))
def test_every_column_stays_within_the_encoder_s_tables(seed):
    random = np.random.default_rng(seed)
    words = ["so,", "we", "know.", "why?", "Maria Novak,", "Mr. Novak", "Jean-Luc de Varenne"]
    turns = [
        (str(random.integers(9)), " ".join(random.choice(words, random.geometric(0.05))))
        for _ in range(30)
    ]
    passages, _ = read(*turns)
    assert passages
    for passage in passages:
        assert passage.shape[1] == len(COLUMNS)
        assert passage[0, 1] == CENTRE
        assert passage.min() >= 0
        assert passage[:, 1].max() < PLACES
        assert passage[:, 2:].max() < VALUES


def test_a_gap_tells_who_else_is_named_in_it():
    def gap(middle):
        turn = f"I met Maria Novak. {'so ' * 40} {middle} {'so ' * 40} listen."
        passage = read(("A", turn), ("B", "Yes."))[0][0]
        return passage[passage[:, 0] == SPECIAL.index("[MASK]"), COLUMNS.index("sort")].item()

    middles = ["nobody", "Maria Novak", "Peter Lindqvist", "Peter Lindqvist and Helen Whitlock"]
    assert len(set(map(gap, middles))) == 4
    assert gap("Helen Whitlock") == gap("Peter Lindqvist")
