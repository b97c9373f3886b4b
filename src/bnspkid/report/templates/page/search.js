// Finding words in the transcript, and showing one speaker's paragraphs only.

class Search {
  #hits = []; // each is some tokens
  #at = -1;
  #markHits = marker("hit");
  #markCurrent = marker("current");
  #folded = new Map(); // a token's text, with no case, accents or punctuation
  #areNewOptions = changeDetector();
  #page;

  constructor(page) {
    this.#page = page;
    byId("query").oninput = byId("only").onchange = () => this.find();
    byId("query").onkeydown = ({ key, shiftKey }) => {
      if (key === "Enter") this.#step(shiftKey ? -1 : 1);
    };
    byId("previous").onclick = () => this.#step(-1);
    byId("next").onclick = () => this.#step(1);
  }

  update() {
    const speakers = this.#page.lineup.entries.map(({ label, key }) => [label, key]).sort();
    if (this.#areNewOptions(speakers)) {
      const { value } = byId("only");
      const options = [["Everybody", ""], ...speakers].map((each) => new Option(...each));
      byId("only").replaceChildren(...options);
      const heir = this.#page.lineup.entries.find(({ keys }) => keys.includes(value));
      byId("only").value = heir?.key ?? "";
    }
    this.#match();
    this.#show();
  }

  /** Search anew, and go to the first hit from where the sound is. */
  find() {
    this.#match();
    const { time } = this.#page.player;
    this.#at = Math.max(
      this.#hits.findIndex((hit) => hit.at(-1).end > time),
      0,
    );
    this.#step(0);
  }

  #match() {
    const { lineup, transcript } = this.#page;
    const only = lineup.entries.find(({ key }) => key === byId("only").value);
    for (const { box, tokens } of transcript.paragraphs) {
      const hidden = only !== undefined && tokens[0].speaker !== only.label;
      if (box.hidden !== hidden) box.hidden = hidden;
    }
    const query = searchKey(byId("query").value);
    const shown = query ? transcript.paragraphs.filter(({ box }) => !box.hidden) : [];
    const turns = new Set(shown.map(({ turn }) => turn));
    this.#hits = [...turns].flatMap((tokens) => this.#hitsIn(tokens, query));
    this.#at = Math.min(this.#at, this.#hits.length - 1);
    this.#markHits(this.#hits.flat().map((token) => token.span));
  }

  #hitsIn(tokens, query) {
    let text = "";
    const places = tokens.map((token) => {
      if (!this.#folded.has(token.text)) this.#folded.set(token.text, searchKey(token.text));
      const [start, key] = [text.length, this.#folded.get(token.text)];
      text += key && `${key} `;
      return { start };
    });
    const hits = [];
    for (let at = text.indexOf(query); at >= 0; at = text.indexOf(query, at + query.length)) {
      const [first, last] = [at, at + query.length - 1].map((n) => lastStarted(places, n));
      if (hits.at(-1)?.at(-1) !== tokens[last]) hits.push(tokens.slice(first, last + 1));
    }
    return hits;
  }

  #step(by) {
    if (this.#hits.length) {
      this.#at = (this.#at + by + this.#hits.length) % this.#hits.length;
      byId("follow").checked = false;
      this.#page.transcript.reveal(this.#hits[this.#at][0]);
    }
    this.#show();
  }

  #show() {
    const count = this.#hits.length;
    this.#markCurrent(this.#hits[this.#at]?.map((token) => token.span));
    byId("hits").textContent = count ? `${Math.max(this.#at, 0) + 1} of ${count}` : "None";
    byId("found").hidden = !byId("query").value.trim();
  }
}

const searchKey = (text) => nameKey(text.replace(/[^\p{L}\p{N}\p{M}'’ʼ]/gu, " "));
