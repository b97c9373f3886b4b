// Things placed in time, as in core/timeline.py.

const duration = ({ start, end }) => end - start;
const middle = ({ start, end }) => (start + end) / 2;
const totalTime = (spans) => sum(spans.map(duration));
const overlap = (a, b) => a.start < b.end && b.start < a.end;
const bySpeaker = (items) => Map.groupBy(items, (item) => item.speaker);
const byStart = (a, b) => a.start - b.start;
const inOrder = (a, b) =>
  byStart(a, b) || a.end - b.end || (a.speaker > b.speaker) - (a.speaker < b.speaker);

/** Round as Python does. A time that lies halfway, such as 1/16, goes to the even side. */
function toMilliseconds(time) {
  if ((time * 16) % 2 !== 1) return Number(time.toFixed(3));
  return (2 * Math.round(time * 500)) / 1000;
}

function joinTurns(turns) {
  const [joined, latest] = [[], new Map()];
  for (const turn of turns.toSorted(inOrder)) {
    const last = latest.get(turn.speaker);
    if (last && turn.start - last.end <= 1e-9) {
      last.end = Math.max(last.end, turn.end);
    } else {
      joined.push({ ...turn });
      latest.set(turn.speaker, joined.at(-1));
    }
  }
  return joined.sort(inOrder);
}

/** Cut time at every turn edge, and return each piece that has speech with who is speaking. */
function stretches(turns) {
  const edges = turns.flatMap(({ start, end, speaker }) => [
    { time: start, speaker, step: 1 },
    { time: end, speaker, step: -1 },
  ]);
  edges.sort((a, b) => a.time - b.time);
  const active = new Map();
  return edges.flatMap(({ time, speaker, step }, at) => {
    active.set(speaker, (active.get(speaker) ?? 0) + step);
    if (!active.get(speaker)) active.delete(speaker);
    const end = edges[at + 1]?.time;
    return end > time && active.size ? { start: time, end, speakers: [...active.keys()] } : [];
  });
}

function soloTurns(turns) {
  const solo = stretches(turns).filter(({ speakers }) => speakers.length === 1);
  return joinTurns(solo.map(({ start, end, speakers }) => ({ start, end, speaker: speakers[0] })));
}

const common = (spans, others) => coveredBy("ours,theirs", spans, others);
const without = (spans, others) => coveredBy("ours", spans, others);

function coveredBy(sides, ours, theirs) {
  return stretches([...spokenBy("ours", ours), ...spokenBy("theirs", theirs)])
    .filter(({ speakers }) => speakers.sort().join() === sides)
    .map(({ start, end }) => ({ start, end }));
}

const spokenBy = (speaker, spans) => spans.map(({ start, end }) => ({ start, end, speaker }));

/** Return the index of the last span that starts by `time`, or -1. The spans are sorted. */
function lastStarted(spans, time) {
  let [low, high] = [0, spans.length];
  while (low < high) {
    const half = (low + high) >> 1;
    if (spans[half].start <= time) low = half + 1;
    else high = half;
  }
  return low - 1;
}

function clock(seconds) {
  const whole = Math.max(Math.floor(seconds), 0);
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  const pad = (number) => String(number).padStart(2, "0");
  return `${hours ? `${hours}:${pad(minutes)}` : minutes}:${pad(whole % 60)}`;
}
