// What each kind of correction does to a result, as in core/correcting.py.
// A result is never changed: each function returns a new one, which shares what stayed the same.

const GIVEN = "given";
const GIVEN_REASON = "given by the user";
const NO_SPAN = { start: 0, end: 0 };

const corrected = (result, correction) => ACTS[correction.kind](result, correction);

const ACTS = {
  name(before, { speaker, to, text, until }) {
    const [parted, labels] = isolated(before, speaker, until);
    if (!labels.length) return parted;
    const [result, namesakes] = isolated(parted, to, until);
    return vouched(result, [...labels, ...namesakes], text);
  },

  clear(before, { speaker, text, until }) {
    const [parted, labels] = isolated(before, speaker, until);
    if (!labels.length) return parted;
    const { label: old, beliefs, ids } = speakerOf(parted, labels[0]);
    const label = isAnonymous(old) ? old : freeLabel(parted, ids);
    const cleared = newSpeaker(label, { reason: "the user took the name away", beliefs });
    const result = joined(unvouched(parted, labels), labels, cleared);
    const denial = text ? [usersWord(label, text, true)] : [];
    return { ...result, evidence: [...result.evidence, ...denial] };
  },

  merge(before, { speaker, to, until }) {
    const [parted, first] = isolated(before, to, until);
    const [result, others] = isolated(parted, speaker, until);
    const labels = [...first, ...others];
    if (!labels.length) return result;
    return joined(result, labels, speakerOf(result, least(labels, isAnonymous)));
  },

  move(before, { speaker, to, span, text, until }) {
    span ??= NO_SPAN;
    const givers = claims(before.turns, speaker, until).map((claim) => claim.label);
    const known = claims(before.turns, to, until).find((claim) => claim.most);
    const taker = known?.label ?? freeLabel(before);
    let result = handed(before, [span], givers, taker);
    const speaks = common(
      result.turns.filter((turn) => turn.speaker === taker),
      [span],
    ).length;
    if (!speaks && duration(span) > 0) {
      result = withTurns(result, [...result.turns, ...spokenBy(taker, [span])], taker);
    }
    return text && !known ? vouched(result, [taker], text) : result;
  },

  words(result, { speaker, span, text, until }) {
    span ??= NO_SPAN;
    const of = claims(result.turns, speaker, until).map((claim) => claim.label);
    const turns = result.turns.filter((turn) => isAmong(of, turn));
    const placed = (word) => {
      if (word.speaker !== null || !liesIn(span, word)) return word;
      const turn = least(turns, ({ start, end }) =>
        Math.max(start - middle(word), middle(word) - end),
      );
      return { ...word, speaker: turn?.speaker ?? null };
    };
    return { ...result, words: reworded(result.words, span, text, of).map(placed) };
  },
};

const liesIn = ({ start, end }, word) => start <= middle(word) && middle(word) <= end;

/** No labels means anybody. */
const isAmong = (labels, { speaker }) => !labels.length || labels.includes(speaker);

/** Put `text` in the place of the words in a span, or of those that the speakers `of` say. */
function reworded(words, span, text, of) {
  const meant = (word) => liesIn(span, word) && isAmong(of, word);
  const [old, texts] = [words.filter(meant), text.match(/\S+/g) ?? []];
  const [start, end] = old.length ? [old[0].start, old.at(-1).end] : [span.start, span.end];
  const step = (end - start) / texts.length;
  const written = texts.map((said, at) => {
    const even = { start: start + at * step, end: start + (at + 1) * step };
    const place = old.length === texts.length ? old[at] : { ...even, speaker: old[0]?.speaker };
    return { ...rounded([place])[0], text: said, speaker: place.speaker ?? null };
  });
  const at = words.findIndex((word) => meant(word) || word.start > span.end);
  const kept = words.filter((word) => !meant(word));
  return kept.toSpliced(at < 0 ? kept.length : at, 0, ...written);
}

/** Return the speakers who are the one meant, after parting any who is only partly that one. */
function isolated(result, meant, until) {
  const labels = [];
  for (const { label, spans, most } of claims(result.turns, meant, until)) {
    labels.push(spans ? freeLabel(result) : label);
    if (!spans) continue;
    result = handed(result, spans, [label], labels.at(-1));
    if (most && !isVouched(result, label)) {
      result = unnamed(result, label, "the user corrected most of this speaker");
    }
  }
  return [result, labels];
}

/** Make the speakers one, under a name that the user gave. Nobody else keeps it by a guess. */
function vouched(result, labels, name) {
  const known = result.speakers.filter(({ label }) => nameKey(label) === nameKey(name));
  for (const { label } of known) {
    if (labels.includes(label) || isVouched(result, label)) labels = [...labels, label];
    else result = unnamed(result, label, `the user gave ${name} to another speaker`);
  }
  const sure = { confidence: 1, reason: GIVEN_REASON, beliefs: { [name]: 1 } };
  const person = newSpeaker(name, { ...sure, fields: known[0]?.fields ?? {} });
  result = joined(unvouched(result, labels), labels, person);
  return { ...result, evidence: [...result.evidence, usersWord(name, name, false)] };
}

function isVouched({ evidence }, label) {
  return evidence.some((e) => e.source === GIVEN && e.speaker === label && e.name === label);
}

/** Let the user's earlier word on these speakers lapse. */
function unvouched(result, labels) {
  const evidence = result.evidence.filter((e) => e.source !== GIVEN || !labels.includes(e.speaker));
  return { ...result, evidence };
}

function unnamed(result, label, reason) {
  if (isAnonymous(label) || !labelsOf(result.turns).has(label)) return result;
  const { beliefs, ids } = speakerOf(result, label);
  return joined(result, [label], newSpeaker(freeLabel(result, ids), { reason, beliefs }));
}

/** Put one speaker in the place of several. */
function joined(result, labels, speaker) {
  const ids = result.speakers.filter((s) => labels.includes(s.label)).flatMap((s) => s.ids);
  const others = result.speakers.filter((s) => !labels.includes(s.label));
  const renamed = relabelled(result, new Map(labels.map((label) => [label, speaker.label])));
  return withSpeakers(renamed, [...others, { ...speaker, ids }]);
}

/** Give to `taker` what the `givers` say in some sorted spans. */
function handed(result, spans, givers, taker) {
  const turns = result.turns.flatMap((turn) => {
    const near = spans.filter((span) => overlap(span, turn));
    if (!near.length || !isAmong(givers, turn)) return turn;
    const [kept, given] = [without([turn], near), common([turn], near)];
    return [...spokenBy(turn.speaker, kept), ...spokenBy(taker, given)];
  });
  const words = result.words.map((word) =>
    isAmong(givers, word) && covers(spans, middle(word)) ? { ...word, speaker: taker } : word,
  );
  return withTurns({ ...result, words }, turns, taker);
}

/** Set the turns. A speaker who is left with none is gone, and `taker` has their last words. */
function withTurns(result, all, taker) {
  const taken = joinTurns(all.filter((turn) => turn.speaker === taker));
  const turns = [...taken, ...all.filter((turn) => turn.speaker !== taker)].sort(inOrder);
  const gone = labelsOf(result.turns).difference(labelsOf(turns));
  const evidence = result.evidence.filter((piece) => !gone.has(piece.speaker));
  const heirs = new Map([...gone].map((label) => [label, taker]));
  return withSpeakers(relabelled({ ...result, turns, evidence }, heirs), result.speakers);
}

/** List the speakers as they appear in the turns. */
function withSpeakers(result, decided) {
  const speakers = [...labelsOf(result.turns)].map(
    (label) =>
      decided.findLast((speaker) => speaker.label === label) ??
      newSpeaker(label, { reason: "set apart by the user" }),
  );
  return { ...result, turns: result.turns.toSorted(inOrder), speakers };
}

/** Change labels in the turns, words and evidence. `speakers` is the caller's to renew. */
function relabelled(result, labels) {
  if (!labels.size) return result;
  const moved = (item) =>
    labels.has(item.speaker) ? { ...item, speaker: labels.get(item.speaker) } : item;
  const [turns, words] = [result.turns.map(moved), result.words.map(moved)];
  return { ...result, turns, words, evidence: result.evidence.map(moved) };
}

const labelsOf = (turns) => new Set(turns.map((turn) => turn.speaker));
const speakerOf = ({ speakers }, label) =>
  speakers.find((speaker) => speaker.label === label) ?? newSpeaker(label);

function freeLabel({ turns, first_free }, wanted = []) {
  const taken = labelsOf(turns);
  let number = first_free;
  while (taken.has(anonymous(number))) number += 1;
  return wanted.find((label) => !taken.has(label)) ?? anonymous(number);
}

function newSpeaker(label, parts = {}) {
  const plain = { confidence: null, reason: "", beliefs: {}, heard: false, fields: {}, ids: [] };
  return { label, ...plain, ...parts };
}

function usersWord(speaker, name, against) {
  const blank = { time: null, quote: "", show: null, heard: false, role: "", picture: "" };
  return { speaker, name, mass: 1, source: GIVEN, against, ...blank };
}
