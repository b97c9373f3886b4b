// The words, in paragraphs, following the sound. An edit redraws only the paragraphs it changed.

const UNSURE = 0.5; // a recognised word with less confidence is underlined
const SCROLLING_KEYS = ["PageUp", "PageDown", "Home", "End", "ArrowUp", "ArrowDown"];

class Transcript {
  paragraphs = []; // each with its `tokens` and its `box`; each token has its `span`
  #tokens = []; // by time
  #boxes = new Map(); // by what they show
  #markWord = marker("now");
  #pane = byId("paragraphs");
  #result;
  #page;

  constructor(page) {
    this.#page = page;
    this.#pane.onclick = ({ target }) => this.#onClick(target);
    this.#letScroll();
    byId("follow").onchange = () => this.#revealHeard();
    page.player.addEventListener("move", () => this.#follow());
    page.player.addEventListener("jump", () => {
      byId("follow").checked = true;
      this.reveal(this.#heard);
    });
  }

  update() {
    const { result } = this.#page.editor;
    if (result === this.#result) return;
    const [old, boxes] = [this.#boxes, new Map()];
    this.paragraphs = paragraphsOf((this.#result = result));
    for (const paragraph of this.paragraphs) {
      let key = `${paragraph.tokens[0].start} ${textOf(paragraph.tokens)}`;
      while (boxes.has(key)) key += " ";
      boxes.set(key, this.#fill(old.get(key) ?? paragraphBox(paragraph.tokens), paragraph));
    }
    this.#boxes = boxes;
    arrange(this.#pane, [...boxes.values()]);
    this.#tokens = this.paragraphs.flatMap(({ tokens }) => tokens).sort(byStart);
    byId("transcript-title").textContent = result.words.length ? "Transcript" : "Turns";
    this.#markWord(this.#isHeard && this.#heard.span);
  }

  /** Scroll a token into view, unless it is there. */
  reveal(token) {
    const scroll = () => {
      const pane = this.#pane;
      const top = token.span.getBoundingClientRect().top - pane.getBoundingClientRect().top;
      if (top < 0 || top > 0.8 * pane.clientHeight) pane.scrollTop += top - 0.3 * pane.clientHeight;
    };
    if (!token?.span.offsetParent) return;
    scroll();
    // Paragraphs are laid out only once they are near the view, which moves the word a little.
    requestAnimationFrame(() => requestAnimationFrame(scroll));
  }

  /** Return the paragraph that is heard, or else the next. */
  get paragraph() {
    return this.#heard?.span.closest(".paragraph").paragraph;
  }

  #fill(box, paragraph) {
    const { tokens } = Object.assign(paragraph, { box });
    const entry = this.#page.lineup.called(tokens[0].speaker);
    const [who, colour] = [entry?.label ?? "Nobody", entry?.colour ?? ""];
    tokens.forEach((token, at) => (token.span = box.spans[at]));
    if (box.who.textContent !== who) box.who.textContent = who;
    if (box.colour !== colour) box.style.setProperty("--colour", colour);
    return Object.assign(box, { paragraph, colour });
  }

  #onClick(target) {
    const { paragraph, spans } = target.closest(".paragraph") ?? {};
    const { player, passages } = this.#page;
    if (!paragraph) return;
    const token = paragraph.tokens[spans.indexOf(target)];
    if (token && getSelection().isCollapsed) player.play(token.start);
    else if (target.value === "play") player.play(paragraph.tokens[0].start);
    else if (target.value === "give") passages.give(paragraph.turn);
    else if (target.value === "edit") passages.edit(paragraph.tokens);
    else if (target.value === "copy") passages.copy(paragraph.tokens);
  }

  /** Stop following as soon as the reader scrolls: by wheel, finger, key or scroll bar. */
  #letScroll() {
    const stop = () => (byId("follow").checked = false);
    for (const type of ["wheel", "touchmove"]) {
      this.#pane.addEventListener(type, stop, { passive: true });
    }
    this.#pane.addEventListener("mousedown", ({ target }) => target === this.#pane && stop());
    addEventListener("keydown", ({ key, target }) => {
      if (!SCROLLING_KEYS.includes(key)) return;
      if (target === document.body || this.#pane.contains(target)) stop();
    });
  }

  /** The word that is heard, or in a pause the one that comes next. */
  get #heard() {
    const { moment } = this.#page.player;
    const at = lastStarted(this.#tokens, moment);
    const [last, next] = [this.#tokens[at], this.#tokens[at + 1]];
    return moment < last?.end ? last : (next ?? last);
  }

  get #isHeard() {
    const { moment } = this.#page.player;
    return this.#heard?.start - 1 < moment && moment < this.#heard.end;
  }

  #follow() {
    if (this.#markWord(this.#isHeard && this.#heard.span)) this.#revealHeard();
  }

  #revealHeard() {
    const isBusy = !getSelection().isCollapsed || document.querySelector("dialog[open]");
    if (byId("follow").checked && !isBusy) this.reveal(this.#heard);
  }
}

function paragraphBox(tokens) {
  const box = byId("paragraph").content.firstElementChild.cloneNode(true);
  const [head, text] = box.children;
  const spans = tokens.map((token) => {
    const made = document.createElement("span");
    made.textContent = token.text;
    if (token.words.some((word) => (word.confidence ?? 1) < UNSURE)) made.className = "unsure";
    text.append(made, " ");
    return made;
  });
  head.children[1].textContent = clock(tokens[0].start);
  box.classList.toggle("wordless", !tokens[0].words.length);
  return Object.assign(box, { spans, who: head.children[0] });
}
