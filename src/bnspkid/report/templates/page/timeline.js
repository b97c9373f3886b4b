// A lane of turns for each speaker, under a ruler and a playhead. Many lanes fold into one.

const LANES_SHOWN = 6;

class Timeline {
  #lanes = new Map(); // by key
  #zoom = 0;
  #drawn = 0; // the playhead's time
  #zooms;
  #duration;
  #player;
  #page;

  constructor(page) {
    const { content, player, lineup } = (this.#page = page);
    [this.#zooms, this.#duration, this.#player] = [content.zooms, content.duration || 1, player];
    byId("lanes").onclick = (event) => this.#onClick(event);
    byId("zoom-in").onclick = () => this.#magnify(this.#zoom + 1);
    byId("zoom-out").onclick = () => this.#magnify(this.#zoom - 1);
    byId("unfold").onclick = () => this.#unfold(byId("unfold").ariaPressed !== "true");
    player.addEventListener("move", () => this.#movePlayhead());
    player.addEventListener("jump", () => this.#inView(player.time) || this.#reveal(0.2));
    this.#unfold(lineup.entries.length <= LANES_SHOWN && matchMedia("(width >= 900px)").matches);
    this.#magnify(0);
  }

  update() {
    const { entries } = this.#page.lineup;
    this.#lanes = new Map(entries.map(({ key }) => [key, this.#lanes.get(key) ?? newLane()]));
    for (const entry of entries) this.#draw(entry, this.#lanes.get(entry.key));
    arrange(
      byId("speaker-lanes"),
      [...this.#lanes.values()].map(({ box }) => box),
    );
  }

  #draw(entry, { box, label, track, isNew }) {
    if (!isNew(entry.turns, entry.standing)) return;
    box.dataset.standing = entry.standing;
    box.style.setProperty("--colour", entry.colour);
    label.textContent = label.title = entry.label;
    label.onclick = () => this.#page.speakers.edit(entry);
    track.replaceChildren(...entry.turns.map((turn) => this.#bar(turn)));
  }

  #bar(turn) {
    const title = `${turn.speaker}, ${clock(turn.start)} to ${clock(turn.end)}`;
    const bar = element("div", { className: "turn", title, turn });
    Object.assign(bar.style, { left: this.#share(turn.start), width: this.#share(duration(turn)) });
    return bar;
  }

  #onClick(event) {
    if (event.target.turn) this.#player.play(event.target.turn.start);
    else if (event.target.closest(".track")) this.#player.seek(this.#timeAt(event));
  }

  #unfold(isOpen) {
    byId("unfold").ariaPressed = isOpen;
    byId("viewport").classList.toggle("folded", !isOpen);
  }

  #share(seconds) {
    return `${(100 * seconds) / this.#duration}%`;
  }

  #timeAt({ clientX }) {
    const { left, width } = byId("marks").getBoundingClientRect();
    return ((clientX - left) / width) * this.#duration;
  }

  #magnify(zoom) {
    this.#zoom = zoom;
    const { factor, marks } = this.#zooms[zoom];
    const mark = (time) => {
      const made = element("span", {}, clock(time));
      made.style.left = this.#share(time);
      return made;
    };
    const fitting = marks.filter((time) => time < this.#duration * (1 - 0.06 / factor));
    byId("marks").replaceChildren(...fitting.map(mark));
    byId("lanes").style.setProperty("--zoom", factor);
    byId("zoom-out").disabled = zoom === 0;
    byId("zoom-in").disabled = zoom === this.#zooms.length - 1;
    if (zoom) this.#reveal(0.5);
  }

  #movePlayhead() {
    byId("playhead").style.translate = this.#share(this.#player.time);
    if (!this.#zoom) return;
    // Follow a playhead that leaves the view, but leave alone a reader who has scrolled away.
    if (this.#inView(this.#drawn) && !this.#inView(this.#player.time)) this.#reveal(0.05);
    this.#drawn = this.#player.time;
  }

  #inView(time) {
    if (!this.#zoom) return true;
    const { scrollLeft } = byId("viewport");
    const offset = this.#pixels(time) - scrollLeft;
    return offset >= 0 && offset <= this.#visibleWidth;
  }

  /** Scroll the playhead to this share of the visible width. */
  #reveal(place) {
    byId("viewport").scrollLeft = this.#pixels(this.#player.time) - place * this.#visibleWidth;
  }

  #pixels(time) {
    return (time / this.#duration) * byId("marks").offsetWidth;
  }

  get #visibleWidth() {
    return byId("marks").offsetWidth / this.#zooms[this.#zoom].factor;
  }
}

function newLane() {
  const label = button("", null, { className: "label", tabIndex: -1 });
  const track = element("div", { className: "track" });
  const box = element("div", { className: "lane" }, label, track);
  return { box, label, track, isNew: changeDetector() };
}
