// Find the speaker whom a correction means, as in core/anchoring.py. The corrections that a result
// came with may have been made on an earlier analysis, and an undo lays them over the show again.

const WHOLE = 0.9;
const PART = 0.3;
const SLIVER = 1.0; // seconds

/** Return a speaker as a correction records them. */
const spansOf = (turns, label) => rounded(turns.filter((turn) => turn.speaker === label));

/** Match recorded turns to the present speakers. A claim with no `spans` is on all their speech. */
function claims(turns, meant, until) {
  if (!meant.length) return [];
  const own = [...bySpeaker(turns)];
  const exact = own.find(([, spans]) => spans.length === meant.length && sameSpans(spans, meant));
  if (exact) return [{ label: exact[0], most: true }];
  const alone = bySpeaker(soloTurns(turns));
  return own.flatMap(([label, spans]) => {
    const seen = common(alone.get(label) ?? spans, [{ start: 0, end: until || Infinity }]);
    const inside = totalTime(common(seen, meant));
    if (inside && inside >= WHOLE * totalTime(seen)) return { label, most: true };
    const most = inside > totalTime(seen) / 2;
    const part = most || inside >= PART * totalTime(meant) ? within(spans, meant) : [];
    return part.length ? { label, spans: part, most } : [];
  });
}

/** Tell whether a time lies in one of some sorted spans that do not overlap. */
const covers = (spans, time) => time < spans[lastStarted(spans, time)]?.end;

/** Return the parts of the turns that were meant. A sliver goes with the rest of its turn. */
function within(turns, meant) {
  return turns.flatMap((turn) => {
    const inside = common(
      [turn],
      meant.filter((span) => overlap(span, turn)),
    );
    const seconds = totalTime(inside);
    if (duration(turn) - seconds < Math.min(SLIVER, seconds)) return turn;
    return seconds >= SLIVER ? inside : [];
  });
}

const sameSpans = (a, b) => JSON.stringify(rounded(a)) === JSON.stringify(rounded(b));

function rounded(spans) {
  const round = ({ start, end }) => ({ start: toMilliseconds(start), end: toMilliseconds(end) });
  return spans.map(round).sort(inOrder);
}
