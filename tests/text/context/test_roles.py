from bnspkid.text.context.mentions import Form
from bnspkid.text.context.model import shipped_model
from bnspkid.text.context.roles import with_roles
from bnspkid.text.context.talk import Talk
from bnspkid.text.spelling import Spellings


def read(turns):
    words = [(word, label) for label, text in turns for word in text.split()]
    talk = Talk.of(*zip(*words, strict=True))
    return talk, *shipped_model().mentions(talk, "en", Spellings(()))


def test_a_job_is_tied_to_its_holder_and_to_nobody_else():
    text = (
        "Prime Minister Maria Novak met Tomas Okafor, the health minister. The Prime Minister "
        "left, and the health minister stayed. The foreign minister was away, "
        "and the mayor too. Sorry, Madam Prime Minister."
    )
    talk, reading, mentions = read([("A", text)])
    roles = [m for m in with_roles(talk, reading, mentions, "en") if m.form == Form.ROLE]
    assert [(" ".join(talk.tokens.texts[m.start : m.stop]), *m.holders) for m in roles] == [
        ("The Prime Minister", "Maria Novak"),
        ("the health minister", "Tomas Okafor"),
        ("Madam Prime Minister", "Maria Novak"),
    ]


def test_a_job_is_tied_across_its_portfolio_but_not_across_a_clause():
    text = (
        "We met the Secretary of State, Maria Novak. The mayor of the town left Tomas Okafor. "
        "The Secretary spoke, and the mayor too."
    )
    talk, reading, mentions = read([("A", text)])
    roles = [m for m in with_roles(talk, reading, mentions, "en") if m.form == Form.ROLE]
    assert [m.holders for m in roles] == [("Maria Novak",)]
