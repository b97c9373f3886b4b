// The transcript's turns and paragraphs, and the time that some of its words take.

const PARAGRAPH = { pause: 3, enough: 70, most: 140 }; // seconds, then words

/** Return the paragraphs by time, each with its tokens and those of its whole turn. A turn that has
 * no words gets one token, which states its length and holds no `words`. */
function paragraphsOf({ turns, words }) {
  const tokens = tokensOf(words);
  const spoken = runsOf(
    tokens,
    (a, b) => a.speaker === b.speaker && b.start - a.end < PARAGRAPH.pause,
  );
  const goesOn = (last, _, run) =>
    run.length < PARAGRAPH.enough ||
    (run.length < PARAGRAPH.most && !/[.?!…。？！]["”»]?$/.test(last.text));
  return [...spoken, ...wordless(turns, tokens).map((token) => [token])]
    .flatMap((turn) => runsOf(turn, goesOn).map((own) => ({ tokens: own, turn })))
    .sort((a, b) => byStart(a.tokens[0], b.tokens[0]));
}

function wordless(turns, tokens) {
  const own = bySpeaker(tokens.toSorted(byStart));
  const hasWords = ({ start, end, speaker }) => {
    const said = own.get(speaker) ?? [];
    return said[lastStarted(said, end)]?.end >= start;
  };
  return joinTurns(turns)
    .filter((turn) => !hasWords(turn))
    .map((turn) => ({ ...turn, text: `[${duration(turn).toFixed(1)} s]`, words: [] }));
}

/** Return the span to move with some tokens. At the first or last word of a turn it reaches the
 * turn's edge, so that no sliver stays behind; inside a turn it ends between two words. */
function spanToMove({ turns, words }, tokens) {
  const [first, last] = [tokens[0], tokens.at(-1)];
  if (!first.words.length && first === last) return { start: first.start, end: first.end };
  const chosen = new Set(tokens.flatMap((token) => token.words));
  const around = ({ speaker }) => words.filter((w) => w.speaker === speaker && !chosen.has(w));
  const turnsAt = (token) =>
    joinTurns(turns.filter((turn) => turn.speaker === token.speaker)).filter(
      (turn) => turn.start <= token.end && token.start <= turn.end,
    );
  const before = around(first).findLast((word) => middle(word) < middle(first));
  const after = around(last).find((word) => middle(word) > middle(last));
  let start = Math.min(first.start, turnsAt(first)[0]?.start ?? Infinity);
  let end = Math.max(last.end, middle(last) + 0.001, turnsAt(last).at(-1)?.end ?? 0);
  if (before && middle(before) >= start) start = cutBetween(before, first.words[0] ?? first);
  if (after && middle(after) < end) end = cutBetween(last.words.at(-1) ?? last, after);
  return { start, end };
}

/** Return a time that is after one word's middle, and not after the next one's. */
function cutBetween(word, next) {
  const gap = toMilliseconds((word.end + next.start) / 2);
  return Math.min(Math.max(gap, middle(word) + 0.001), middle(next));
}
