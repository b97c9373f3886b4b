// Undo and redo, read from the list of corrections, so that they outlast the page.
// A step is all that one act of the reader made. Its corrections have ids that start alike.

const STEP = 12; // characters of an id

const stepsOf = (corrections) =>
  runsOf(corrections, (a, b) => a.id && a.id.slice(0, STEP) === b.id.slice(0, STEP));

/** Make one step of some corrections, each of which need only have the fields that it uses. */
function signed(parts, { by, until }) {
  const bytes = crypto.getRandomValues(new Uint8Array(STEP / 2));
  const hex = (number, digits) => number.toString(16).padStart(digits, "0");
  const step = Array.from(bytes, (byte) => hex(byte, 2)).join("");
  const at = new Date().toISOString().replace(/\.\d+Z/, "+00:00");
  const blank = { kind: "", speaker: [], to: [], span: null, text: "", until, only_here: false };
  return parts.map((part, n) => ({ ...blank, ...part, id: step + hex(n, 4), by, at }));
}

const undoing = (step) => step.map(({ id }) => ({ kind: "undo", text: id }));

/** Return the last step of undos that nothing has redone and no new correction has followed. */
function stepToRedo(corrections) {
  const since = corrections.slice(corrections.findLastIndex(({ kind }) => kind !== "undo") + 1);
  const undos = new Set(corrections.filter(({ kind }) => kind === "undo").map(({ id }) => id));
  const redone = new Set(since.map(({ text }) => text));
  return stepsOf(since.filter(({ id, text }) => !undos.has(text) && !redone.has(id))).at(-1);
}

/** Tell whether a value from a file or from the browser's storage is a correction. */
function isCorrection(value) {
  const isSpan = (span) => [span?.start, span?.end].every(Number.isFinite) && duration(span) >= 0;
  return (
    [...Object.keys(ACTS), "undo"].includes(value?.kind) &&
    [value.speaker, value.to].every((spans) => Array.isArray(spans) && spans.every(isSpan)) &&
    (value.span === null || isSpan(value.span)) &&
    [value.text, value.id, value.by, value.at].every((text) => typeof text === "string")
  );
}
