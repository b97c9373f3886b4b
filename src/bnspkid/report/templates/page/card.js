// One speaker: the name, why it was given, and the means to correct it.

const RUNNER_UP = 0.01; // the least belief in a name that is offered
const OFFERS = 3;

class Card {
  #entry;
  #page;
  #parts;
  #played = 0;
  #isNew = changeDetector();

  constructor(page) {
    this.#page = page;
    this.box = byId("card").content.firstElementChild.cloneNode(true);
    const named = [...this.box.querySelectorAll("[data-part]")];
    const parts = Object.fromEntries(named.map((each) => [each.dataset.part, each]));
    this.#parts = parts;
    this.input = parts.name;
    parts.listen.onclick = () => this.#listen();
    parts.clear.onclick = () => this.#name("");
    parts.confirm.onclick = () => this.#name(this.#label);
    parts.part.onclick = () => this.#setApart();
    parts.name.onchange = () => this.finish();
    parts.name.oninput = () => (parts.refusal.textContent = "");
    parts.name.onkeydown = (event) => this.#onKey(event);
    parts.name.form.onsubmit = (event) => event.preventDefault();
  }

  update(entry) {
    const { label, speaker, standing, turns, seconds } = (this.#entry = entry);
    const { editor } = this.#page;
    const linked = [editor.elsewhere(label), editor.isSomebodyElse(label)];
    const pieces = entry.evidence.map(({ name, time, mass }) => [name, time, mass]);
    if (!this.#isNew(speaker, standing, seconds, turns.length, pieces, linked)) return;
    const parts = this.#parts;
    const named = standing !== "unnamed";
    const measured = speaker.confidence === null ? "" : percent(speaker.confidence);
    this.box.ariaLabel = label;
    this.box.dataset.standing = standing;
    this.box.style.setProperty("--colour", entry.colour);
    if (!this.#isTyped) parts.name.value = named ? label : "";
    parts.name.defaultValue = named ? label : "";
    Object.assign(parts.name, { placeholder: label, ariaLabel: `Name of ${label}` });
    parts.listen.ariaLabel = `Play ${label}`;
    parts.badge.textContent = standing === GIVEN ? "✓ given" : measured;
    parts.heard.hidden = !speaker.heard;
    parts.fields.replaceChildren(...Object.entries(speaker.fields).map(fieldOf));
    parts.facts.textContent = `${clock(seconds)} in ${counted(turns.length, "turn")}`;
    parts.confirm.hidden = parts.clear.hidden = !named;
    parts.confirm.disabled = standing === GIVEN;
    const repeats = entry.evidence.some((piece) => summary(piece) === speaker.reason);
    parts.reason.textContent = repeats ? "" : speaker.reason;
    parts.why.replaceChildren(evidenceList(entry, this.#page));
    this.#showOffers();
    this.#showLink(...linked);
  }

  /** Take a name that was typed and not yet entered. */
  finish() {
    if (this.#isTyped) this.#name(this.input.value);
  }

  get #isTyped() {
    return this.input.value !== this.input.defaultValue;
  }

  /** The speaker's label now, which may be ahead of what the card shows. */
  get #label() {
    const { lineup } = this.#page;
    return (lineup.entries.find(({ keys }) => keys.includes(this.#entry.key)) ?? this.#entry).label;
  }

  #name(text) {
    const { name, refusal } = this.#parts;
    const [hadFocus, key] = [this.box.contains(document.activeElement), this.#entry.key];
    refusal.textContent = "";
    name.value = name.defaultValue;
    if (!attempt(name, () => giveName(this.#page, this.#label, text))) name.value = text;
    if (hadFocus) this.#page.speakers.keepFocus(key);
  }

  #setApart() {
    this.#page.editor.clear(this.#label, true);
    this.input.focus();
  }

  #onKey({ key, isComposing }) {
    if (isComposing) return;
    if (key === "Enter" && (this.input.value || this.#isTyped)) this.#name(this.input.value);
    if (key !== "Escape") return;
    this.input.value = this.input.defaultValue;
    this.#parts.refusal.textContent = "";
    this.#parts.listen.focus();
  }

  /** Each click plays one more of the speaker's turns, the longest first. */
  #listen() {
    const turns = this.#entry.turns.toSorted((a, b) => duration(b) - duration(a));
    const { start, end } = turns[this.#played++ % turns.length];
    this.#page.player.play(start, end);
  }

  #showOffers() {
    const { label, speaker, evidence } = this.#entry;
    const denied = evidence.filter((e) => e.source === GIVEN && e.against).map((e) => e.name);
    const offers = Object.entries(speaker.beliefs)
      .filter(([name, belief]) => name !== label && belief >= RUNNER_UP && !denied.includes(name))
      .slice(0, OFFERS)
      .map(([name, belief]) =>
        button(`${name} · ${percent(belief)}`, () => this.#name(name), { className: "offer" }),
      );
    const lead = offers.length ? [span("quiet", "Could be")] : [];
    this.#parts.offers.replaceChildren(...lead, ...offers);
  }

  #showLink(shows, isSomebodyElse) {
    const { link, linked, part } = this.#parts;
    link.hidden = !shows && !isSomebodyElse;
    linked.textContent = shows
      ? `A name given or cleared here changes in ${otherShows(shows)} too.`
      : "Not the voice of other shows: the name holds only here.";
    part.hidden = !shows;
  }
}

const fieldOf = ([field, value]) => element("span", { title: field }, value);
