// The show as it now stands, and what the reader can do to it. Each act adds the corrections that
// the method of the same name adds in pipeline/show.py, and sends a "change" event.

/** An act that can't be done. Its message is for the reader. */
class Refusal extends Error {}

class Editor extends EventTarget {
  by = ""; // who makes the corrections
  corrections = [];
  result; // the turns, words, speakers and evidence
  #show;
  #analysis;
  #presenter;
  #elsewhere;

  constructor(content) {
    super();
    this.load(content);
  }

  /** Take a show as report/page.py describes it, with some corrections that it lacks. */
  load({ show, elsewhere }, added = []) {
    const { corrections, ...layers } = show.layers;
    const analysis = JSON.stringify([layers, show.first_free]);
    if (analysis !== this.#analysis) this.#presenter = new Presenter(show);
    [this.#show, this.#analysis, this.#elsewhere] = [show, analysis, new Map(elsewhere)];
    this.corrections = corrections;
    this.add(added);
  }

  /** Add corrections, and return those that were new. */
  add(corrections) {
    const added = newTo(this.corrections, corrections);
    this.corrections = [...this.corrections, ...added];
    this.result = this.#presenter.presented(this.corrections);
    this.dispatchEvent(new Event("change"));
    return added;
  }

  /** Return the result as formats/document.py writes it. */
  toJSON() {
    const layers = { ...this.#show.layers, corrections: this.corrections };
    return { ...this.#show, ...this.result, layers };
  }

  get steps() {
    return stepsOf(inForce(this.corrections));
  }

  /** Find a speaker by name, in any case, or by label. */
  find(text) {
    const labels = [...labelsOf(this.result.turns)];
    return labels.includes(text) ? text : labels.find((label) => nameKey(label) === nameKey(text));
  }

  /** Return how many other shows of an archive follow this speaker's name, or true for some. */
  elsewhere(label) {
    const counts = speakerOf(this.result, label).ids.map((id) => this.#elsewhere.get(id));
    const known = new Set(counts.filter(Boolean));
    if (!known.size || this.isSomebodyElse(label)) return 0;
    return known.size > 1 || [...known][0];
  }

  /** Tell whether a user said that this speaker is not the voice of other shows. */
  isSomebodyElse(label) {
    const own = this.#spans(label);
    return inForce(this.corrections).some(
      ({ only_here, speaker }) => only_here && totalTime(common(own, speaker)) > totalTime(own) / 2,
    );
  }

  /** Take a name, or the label of an unnamed speaker to join. */
  rename(label, text) {
    const [name, namesake] = this.#meant(text);
    const to = namesake === label ? [] : this.#spans(namesake);
    const parts = { speaker: this.#spans(label), to, only_here: this.isSomebodyElse(label) };
    if (name) return this.#make([{ kind: "name", ...parts, text: name }]);
    return this.#make(namesake === label ? [] : [{ kind: "merge", ...parts }]);
  }

  clear(label, onlyHere = this.isSomebodyElse(label)) {
    const text = isAnonymous(label) ? "" : label;
    return this.#make([{ kind: "clear", speaker: this.#spans(label), text, only_here: onlyHere }]);
  }

  /** Give a span to a speaker, to a new name, or with null to a new unnamed speaker.
   * `from` is whose speech is meant, if only one speaker's is. */
  move(span, to, from) {
    const [text, taker] = to === null ? [""] : this.#meant(to);
    const speaker = this.#apart(from, span);
    return this.#make([{ kind: "move", span, speaker, to: this.#spans(taker), text }]);
  }

  /** Take a map from tokens to their new texts. */
  editWords(changes) {
    const parts = rewritings(this.result.words, changes).map(({ span, text, speaker }) => ({
      kind: "words",
      span,
      speaker: this.#apart(speaker, span),
      text,
    }));
    return this.#make(parts);
  }

  /** Make a step again, for this show alone. */
  keepHere(step) {
    return this.#make(
      undoing(step),
      step.map((each) => ({ ...each, only_here: true })),
    );
  }

  undo(step = this.steps.at(-1)) {
    return this.#make(undoing(step ?? []));
  }

  redo() {
    return this.undo(stepToRedo(this.corrections) ?? []);
  }

  /** Return the name in what was typed, if it is one, and the speaker who bears it, if any. */
  #meant(text) {
    const bearer = this.find(text.trim());
    if (!nameKey(text)) throw new Refusal(`“${text}” is not a name.`);
    if (!isAnonymous(text.trim())) return [tidyName(text), bearer];
    if (bearer) return ["", bearer];
    throw new Refusal(`No speaker is called ${text.trim()}. Type a name, or another label.`);
  }

  #spans(label) {
    return spansOf(this.result.turns, label);
  }

  /** A correction need only say whose speech it means where somebody else talks too. */
  #apart(label, span) {
    const { turns, words } = this.result;
    const shared =
      turns.some((turn) => turn.speaker !== label && overlap(turn, span)) ||
      words.some((word) => word.speaker !== label && liesIn(span, word));
    return shared ? this.#spans(label) : [];
  }

  #make(...steps) {
    const latest = (time, { end }) => Math.max(time, end);
    const { turns, words } = this.result;
    const until = words.reduce(latest, turns.reduce(latest, this.#show.duration ?? 0));
    const made = steps.flatMap((parts) => signed(parts, { by: this.by, until }));
    return made.length ? this.add(made) : [];
  }
}
