// The speakers as they are drawn, as in report/lineup.py. While names change, each keeps the
// colour and the place that they had when the page was opened.

const STANDINGS = ["doubtful", "unnamed", "named", GIVEN];

class Lineup {
  entries = [];
  #places = new Map(); // by key
  #byLabel;
  #colours;
  #sure;

  constructor({ colours, sure }) {
    [this.#colours, this.#sure] = [colours, sure];
  }

  update(result) {
    const evidence = bySpeaker(result.evidence);
    const entries = [...bySpeaker(result.turns)].map(([label, turns]) => {
      const speaker = speakerOf(result, label);
      return {
        label,
        speaker,
        turns: joinTurns(turns),
        seconds: totalTime(turns),
        evidence: evidence.get(label) ?? [],
        standing: isVouched(result, label) ? GIVEN : this.#standing(speaker),
        // A speaker whom a user set apart has no id in the layers.
        keys: speaker.ids.length ? speaker.ids : [`from ${turns[0].start} to ${turns[0].end}`],
      };
    });
    this.#place(entries);
    for (const entry of entries) {
      const places = entry.keys.map((key) => this.#places.get(key));
      Object.assign(
        entry,
        least(places, ({ rank }) => rank),
      );
    }
    this.entries = entries.sort((a, b) => a.place - b.place);
    this.#byLabel = new Map(entries.map((entry) => [entry.label, entry]));
  }

  called(label) {
    return this.#byLabel.get(label);
  }

  /** Give new speakers a colour by their speaking time, and a place by their standing. */
  #place(entries) {
    const first = this.#places.size;
    const fresh = entries
      .toSorted((a, b) => b.seconds - a.seconds)
      .flatMap(({ keys, standing }) => keys.map((key) => ({ key, standing })))
      .filter(({ key }) => !this.#places.has(key))
      .map((each, at) => ({ ...each, rank: first + at }))
      .sort((a, b) => STANDINGS.indexOf(a.standing) - STANDINGS.indexOf(b.standing));
    fresh.forEach(({ key, rank }, at) => {
      const colour = this.#colours[rank % this.#colours.length];
      this.#places.set(key, { key, rank, colour, place: first + at });
    });
  }

  /** A name that came with a file has no confidence, and is not doubted. */
  #standing({ label, confidence }) {
    if (confidence === null) return isAnonymous(label) ? "unnamed" : "named";
    return confidence < this.#sure ? "doubtful" : "named";
  }
}
