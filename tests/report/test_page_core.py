"""The page's JavaScript and core/correcting.py agree, on random shows and corrections."""

import json
import random
from dataclasses import replace

import pytest

from bnspkid import Show
from bnspkid.core.corrections import in_force
from bnspkid.core.names import is_anonymous, name_key, tidy_name
from bnspkid.core.record import layers_of, presented
from bnspkid.core.result import Evidence, Result, Speaker
from bnspkid.core.timeline import Turn, Word
from bnspkid.formats.document import from_document, to_document
from bnspkid.formats.segments import text_of
from bnspkid.report.page import describe, layered

SEEDS = range(120)
NAMES = ("Ann Lee", "ann_LEE", "Zoé Dué", "Zoe Due", "Bjørn Weiß", "BJORN WEISS", "Cy O’Orr")
TEXTS = ("a", "Bé,", "c.", "-d", "l", "'e", "Straße")

REPLAY = """(cases) => JSON.parse(cases).map(({ content, acts }) => {
    const editor = new Editor(content);
    for (const [act, ...parts] of acts) {
        if (act === "undo") editor.undo([editor.corrections[parts[0]]]);
        else editor[act](...parts);
    }
    return JSON.stringify(editor);
})"""


def random_show(rng):
    """Turns that touch, part and overlap, at times that test rounding, with and without words."""
    labels = ["Ann Lee", "Zoé Dué", "speaker#1", "speaker#3", "SPEAKER_07"][: rng.randint(2, 5)]
    turns, words, time, ends = [], [], 0.0, {}
    for _ in range(rng.randint(3, 12)):
        who = rng.choice(labels)
        start = max(time + rng.choice([0, 0, 1 / 16, -1.5, rng.random()]), ends.get(who, 0))
        time = ends[who] = start + rng.choice([0.4, 2 + 3 / 16, 6 * rng.random() + 1])
        turns.append(Turn(start, time, who))
        count = rng.randint(0, 6)
        for n in range(count):
            at, length = start + n * (time - start) / count, rng.choice([0, 0.06, 0.0625])
            words.append(Word(at, at + length, rng.choice(TEXTS), who, True, 0.5))
    time = max(ends.values())
    words += [Word(time + 1, time + 1.5, "stray")] * rng.randint(0, 1)
    named = [label for label in labels if not is_anonymous(label)]
    speakers = [Speaker(n, 0.8, "words", {n: 0.8}, True, {"role": n[0]}) for n in named]
    evidence = [Evidence(turn.speaker, rng.choice(NAMES), 0.5, "words") for turn in turns[:4]]
    words.sort(key=lambda word: word.start)
    result = Result("x", tuple(turns), tuple(words), tuple(speakers), tuple(evidence))
    return Show(layered(replace(result, duration=time + 2, first_free=rng.choice([1, 40]))))


def random_act(show, rng):
    """Return the show after one act, and that act as the page's editor takes it."""
    labels = [speaker.label for speaker in show.speakers]
    one, other, name = rng.choice(labels), rng.choice(labels), rng.choice(NAMES)
    kind = rng.choice(["name", "name", "join", "clear", "move", "move", "undo"])
    if kind == "undo" and (standing := in_force(show.corrections)):
        undone = rng.choice(standing)
        return show.undo(undone), ["undo", [c.id for c in show.corrections].index(undone.id)]
    if kind == "clear":
        return show.rename(one, None), ["clear", one]
    if kind == "move":
        start = rng.choice([rng.choice(show.turns).start, rng.uniform(0, show.turns[-1].end)])
        end = min(start + rng.uniform(0.1, 9), show.result.duration)
        to, giver = rng.choice([other, name, None]), rng.choice([one, None])
        act = ["move", {"start": start, "end": end}, to, giver]
        return show.move(start, end, to, speaker=giver), act
    text = other if kind == "join" else name
    return show.rename(one, text), ["rename", one, text]


def analysed_again(show, rng):
    """Keep a show's corrections, over turns whose edges and speakers differ a little."""
    layers = layers_of(show.result)
    ids = [turn.speaker for turn in layers.turns]
    turns = [
        Turn(t.start + 0.1 * rng.random(), t.end, rng.choice([t.speaker] * 4 + [rng.choice(ids)]))
        for t in layers.turns
    ]
    return Show(presented(show.result, replace(layers, turns=tuple(sorted(turns)))))


def random_case(seed):
    rng = random.Random(seed)
    show = random_show(rng)
    for _ in range(rng.randint(0, 5)):
        start = rng.uniform(0, show.turns[-1].end)
        text, who = " ".join(rng.sample(TEXTS, rng.randint(0, 3))), rng.choice(show.turns).speaker
        show = show.edit_words(start, start + 2, text, speaker=rng.choice([who, None]))
        show, _ = random_act(show, rng)
    show = analysed_again(show, rng) if seed % 2 else show
    case = {"content": describe(show.result, {}), "acts": []}
    for _ in range(8):
        show, act = random_act(show, rng)
        case["acts"].append(act)
    return case, show


@pytest.fixture
def run(reader, visit):
    """Call a function in the page, with an argument in JSON."""
    visit(Result("empty"))
    return lambda code, argument: reader.tab.evaluate(code, json.dumps(argument))


def shown(document):
    return {part: document[part] for part in ("turns", "words", "speakers", "evidence")}


def as_saved(result):
    return shown(json.loads(json.dumps(to_document(result))))


def test_each_act_does_what_the_method_of_show_does(run):
    cases, shows = zip(*map(random_case, SEEDS), strict=True)
    for seed, show, saved in zip(SEEDS, shows, map(json.loads, run(REPLAY, cases)), strict=True):
        assert shown(saved) == as_saved(show.result), seed
        result = from_document(saved)
        assert result.layers is not None, seed  # or it was taken for an edit by hand
        for ours, theirs in zip(result.layers.corrections, show.corrections, strict=True):
            if ours.kind == "move" and not ours.speaker:  # nobody else talked
                theirs = replace(theirs, speaker=())
            assert ours == theirs or ours.kind == theirs.kind == "undo", seed


def test_an_edit_gives_the_words_that_were_typed(run):
    code = """(cases) => JSON.parse(cases).map(({ content, typed }) => {
        const editor = new Editor(content);
        const tokens = tokensOf(editor.result.words);
        editor.editWords(differences(tokens, typed));
        return JSON.stringify(editor);
    })"""
    cases = []
    for rng in map(random.Random, SEEDS):
        result = random_show(rng).result
        one = replace(result, words=tuple(w for w in result.words if w.speaker == "Ann Lee"))
        texts = [rng.choice([[t], [t], [], ["x"], [t, "y"]]) for t in text_of(one.words).split()]
        typed = " ".join(text for some in texts for text in some)
        cases.append({"content": describe(layered(one), {}), "typed": typed})
    for seed, case, saved in zip(SEEDS, cases, map(json.loads, run(code, cases)), strict=True):
        result = from_document(saved)
        assert result.layers is not None, seed
        assert shown(saved) == as_saved(result), seed
        assert "".join(w.text for w in result.words) == case["typed"].replace(" ", ""), seed


def test_giving_words_away_moves_those_words_and_no_others(run):
    code = """(cases) => JSON.parse(cases).flatMap((content) =>
        paragraphsOf(new Editor(content).result).map(({ tokens: all }) => {
            const [editor, tokens] = [new Editor(content), all.slice(all.length > 2, 3)];
            const chosen = tokens.flatMap((token) => token.words).map(({ start }) => start);
            const own = (word) => word.speaker === tokens[0].speaker && chosen.includes(word.start);
            const copies = tokensOf(editor.result.words.filter(own));
            const span = spanToMove(editor.result, copies.length ? copies : tokens);
            editor.move(span, "Di Poe", tokens[0].speaker);
            const moved = editor.result.words.filter((word) => word.speaker === "Di Poe");
            return [chosen, moved.map(({ start }) => start)];
        }),
    )"""
    contents = [describe(random_show(random.Random(seed)).result, {}) for seed in SEEDS]
    pairs = run(code, contents)
    assert len(pairs) > 500
    assert [pair for pair in pairs if pair[0] != pair[1]] == []


def test_names_are_compared_as_in_python(run):
    texts = [*NAMES, "İpek Işık", "Łech  Æsir", "ΣΟΦΟΣ Ωmega", "J.-M. d'Arc", "ẞ", "Ёлка", "王 伟"]
    texts += [
        "speaker#2",
        "SPEAKER_00",
        "spk 3",
        "S1",
        "Speaker B",
        "unknown",
        "12",
        "Sam",
        "a_spk1",
    ]
    code = "(texts) => JSON.parse(texts).map((t) => [nameKey(t), tidyName(t), isAnonymous(t)])"
    assert run(code, texts) == [[name_key(t), tidy_name(t), is_anonymous(t)] for t in texts]
