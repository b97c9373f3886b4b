// What can be done with a turn or with selected words: give them away, edit them, quote them.

const LONGEST_EDIT = 2000; // words

class Passages {
  #markChosen = marker("chosen");
  #selected = [];
  #page;

  constructor(page) {
    this.#page = page;
    document.addEventListener("selectionchange", () => this.#onSelection());
    for (const tool of byId("tools").children) {
      tool.onmousedown = (event) => event.preventDefault(); // the words stay selected
      tool.onclick = () => this[tool.value](this.selected);
    }
    for (const dialog of [byId("give"), byId("edit")]) dialog.onclose = () => this.#markChosen([]);
    byId("taker").oninput = () => this.#listTakers();
    byId("wording").onkeydown = (event) => {
      if (event.key !== "Enter" || event.isComposing) return;
      event.preventDefault();
      event.target.form.requestSubmit();
    };
  }

  /** The tokens that are selected, whole or in part. */
  get selected() {
    const selection = getSelection();
    if (selection.isCollapsed) return [];
    const range = selection.getRangeAt(0);
    const touches = ({ span: { firstChild: text } }) =>
      range.comparePoint(text, text.length) >= 0 &&
      range.comparePoint(text, 0) <= 0 &&
      !(text === range.startContainer && range.startOffset === text.length) &&
      !(text === range.endContainer && range.endOffset === 0);
    return this.#page.transcript.paragraphs
      .filter(({ box }) => !box.hidden && range.intersectsNode(box))
      .flatMap(({ tokens }) => tokens.filter(touches));
  }

  give(tokens) {
    if (!tokens?.length) return;
    const { editor } = this.#page;
    const speakers = new Set(tokens.map((token) => token.speaker));
    const from = speakers.size === 1 ? tokens[0].speaker : undefined;
    const { start, end } = spanToMove(editor.result, tokens);
    [byId("from").value, byId("until").value, byId("taker").value] = [start, end, ""];
    byId("times").hidden = tokens.some((token) => token.words.length);
    byId("give-title").textContent = `Give ${clock(start)} to ${clock(end)} to`;
    this.#selected = tokens;
    this.#listTakers();
    this.#open("give", tokens, (submitter) => {
      const span = { start: byId("from").valueAsNumber, end: byId("until").valueAsNumber };
      if (!(span.start < span.end)) throw new Refusal("Give a start and a later end.");
      const typed = byId("taker").value;
      if (submitter?.name !== "to" && !typed.trim()) throw new Refusal("Type or choose a speaker.");
      editor.move(span, submitter?.name === "to" ? submitter.value || null : typed, from);
    });
  }

  edit(all) {
    const tokens = all?.filter((token) => token.words.length);
    if (!tokens?.length) return;
    if (tokens.length > LONGEST_EDIT) {
      return notify("act", `Select at most ${LONGEST_EDIT} words to edit.`);
    }
    byId("wording").value = textOf(tokens);
    byId("hear").onclick = () => this.#page.player.play(tokens[0].start, tokens.at(-1).end);
    this.#open("edit", tokens, () => {
      this.#page.editor.editWords(differences(tokens, byId("wording").value));
    });
    if (tokens.length < CONTEXT) byId("wording").select();
  }

  async copy(tokens) {
    if (!tokens?.length) return;
    const { uri } = this.#page.content.show;
    const quotes = runsOf(tokens, (a, b) => a.speaker === b.speaker).map((own) => {
      const source = [own[0].speaker, uri, clock(own[0].start)].filter(Boolean).join(", ");
      return `“${textOf(own)}” (${source})`;
    });
    try {
      await navigator.clipboard.writeText(quotes.join("\n"));
      notify("copy", "The quote was copied, with its speaker and time.");
    } catch {
      notify("copy", `The browser refused to copy: ${quotes.join(" ")}`, { warning: true });
    }
  }

  #open(dialog, tokens, answer) {
    getSelection().removeAllRanges();
    ask(dialog, answer);
    this.#markChosen(tokens.map((token) => token.span));
  }

  /** Offer the speakers whose names hold what is typed, the nearest in time first. */
  #listTakers() {
    const [typed, [{ start, speaker }]] = [nameKey(byId("taker").value), this.#selected];
    const isOnlyGiver = (label) => this.#selected.every((token) => token.speaker === label);
    const distance = ({ turns }) =>
      Math.min(...turns.map((turn) => Math.max(turn.start - start, start - turn.end, 0)));
    const choices = this.#page.lineup.entries
      .filter(({ label }) => nameKey(label).includes(typed) && !isOnlyGiver(label))
      .sort((a, b) => distance(a) - distance(b))
      .map(({ label, colour }) => {
        const choice = element("button", { name: "to", value: label }, label);
        choice.style.setProperty("--colour", colour);
        return choice;
      });
    byId("takers").replaceChildren(...choices);
    const isNew = typed && !this.#page.editor.find(byId("taker").value);
    byId("hand-over").textContent = isNew ? "New speaker" : "Give";
    const entry = this.#page.lineup.called(speaker);
    byId("rename").hidden = !entry;
    byId("rename").textContent = `Rename ${speaker} in all their turns`;
    byId("rename").onclick = () => {
      byId("give").close();
      this.#page.speakers.edit(entry);
    };
  }

  #onSelection() {
    byId("tools").hidden = !this.selected.length;
  }
}
