// The list of cards, under counts that lead to the speakers who need a look.

const TO_CHECK = [
  ["doubtful", ({ standing }) => standing === "doubtful"],
  ["unnamed", ({ standing }) => standing === "unnamed"],
  ["only heard", ({ speaker }) => speaker.heard],
];

class Speakers {
  #cards = new Map(); // by key
  #markSpeaking = marker("speaking");
  #markTarget = marker("target");
  #shown = -1; // the place of the card that was last gone to
  #page;

  constructor(page) {
    this.#page = page;
    page.player.addEventListener("move", () => this.#follow());
  }

  update() {
    const { entries } = this.#page.lineup;
    const card = ({ key }) => [key, this.#cards.get(key) ?? new Card(this.#page)];
    this.#cards = new Map(entries.map(card));
    for (const entry of entries) this.#cards.get(entry.key).update(entry);
    arrange(
      byId("cards"),
      [...this.#cards.values()].map(({ box }) => box),
    );
    this.#count(entries);
    this.#offerNames(entries);
    this.#follow();
  }

  /** Bring a speaker's card into view, and return it. */
  show({ key, place }) {
    const card = this.#cards.get(key);
    this.#shown = place;
    this.#markTarget(card.box);
    card.box.scrollIntoView({ block: "start" });
    return card;
  }

  edit(entry) {
    if (!entry) return;
    showPane("speakers");
    const { input } = this.show(entry);
    input.focus({ preventScroll: true });
    input.select();
  }

  /** Keep the keyboard with a speaker whose button has gone, or whose card joined another. */
  keepFocus(key) {
    const focused = document.activeElement;
    if (focused !== document.body && !focused.disabled && focused.offsetParent) return;
    const entry = this.#page.lineup.entries.find(({ keys }) => keys.includes(key));
    this.#cards.get(entry?.key)?.box.querySelector(".listen").focus();
  }

  finishTyping() {
    for (const card of this.#cards.values()) card.finish();
  }

  get isTyping() {
    return [...this.#cards.values()].some(({ input }) => input.value !== input.defaultValue);
  }

  /** Return who speaks now; in an overlap, who began last. */
  get speaking() {
    const { editor, player, lineup } = this.#page;
    const last = lastStarted(editor.result.turns, player.moment);
    const recent = editor.result.turns.slice(Math.max(last - 20, 0), last + 1);
    return lineup.called(recent.findLast((turn) => turn.end > player.moment)?.speaker);
  }

  #follow() {
    this.#markSpeaking(this.#cards.get(this.speaking?.key)?.box);
  }

  #count(entries) {
    const named = entries.filter(({ standing }) => standing !== "unnamed");
    byId("summary").textContent = `${counted(entries.length, "speaker")} · ${named.length} named`;
    const counts = TO_CHECK.flatMap(([name, needsLook]) => {
      const some = entries.filter(needsLook);
      const next = () => this.show(some.find(({ place }) => place > this.#shown) ?? some[0]);
      const look = { className: "count", title: "Go to the next one" };
      return some.length ? button(`${some.length} ${name}`, next, look) : [];
    });
    byId("counts").replaceChildren(...counts);
  }

  #offerNames(entries) {
    const { editor, content } = this.#page;
    const { listed, hinted } = content.show.layers.directory;
    const names = [...editor.result.evidence, ...(listed ?? []), ...hinted].map(({ name }) => name);
    const all = [...new Set([...entries.map(({ label }) => label), ...names])].sort();
    byId("names").replaceChildren(...all.map((value) => element("option", { value })));
  }
}

/** A narrow screen shows the transcript or the speakers. */
function showPane(name) {
  document.body.dataset.pane = name;
  for (const tab of byId("panes").children) tab.ariaPressed = tab.value === name;
  byId(name).querySelector(".target, .now")?.scrollIntoView({ block: "nearest" });
}
