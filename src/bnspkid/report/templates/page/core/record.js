// From a show's layers to the result that users read, as in core/record.py and core/corrections.py.

/** Drop what was undone. To undo an undo is to redo. */
function inForce(corrections) {
  const [undone, kept] = [new Set(), []];
  for (const correction of corrections.toReversed()) {
    if (undone.has(correction.id)) continue;
    if (correction.kind === "undo") undone.add(correction.text);
    else kept.push(correction);
  }
  return kept.reverse();
}

/** Return the corrections that a history lacks. */
function newTo(history, corrections) {
  const identity = (correction) => correction.id || JSON.stringify(correction);
  const known = new Set(history.map(identity));
  return corrections.filter((each) => !known.has(identity(each)) && known.add(identity(each)));
}

/** Lays corrections over one analysis. The result after each is kept, so an undo costs nothing. */
class Presenter {
  #decided;
  #steps = [];

  constructor({ layers: { turns, words, evidence, decision }, first_free }) {
    const labels = new Map(decision.flatMap(({ label, ids }) => ids.map((id) => [id, label])));
    this.#decided = relabelled({ turns, words, speakers: decision, evidence, first_free }, labels);
    this.#decided.turns = this.#decided.turns.toSorted(inOrder);
  }

  /** Return the turns, words, speakers and evidence. */
  presented(corrections) {
    let result = this.#decided;
    this.#steps = inForce(corrections).map((correction, at) => {
      const [before, step] = [result, this.#steps[at]];
      const same = step?.before === before && step.id && step.id === correction.id;
      result = same ? step.after : corrected(before, correction);
      return { id: correction.id, before, after: result };
    });
    return result;
  }
}
