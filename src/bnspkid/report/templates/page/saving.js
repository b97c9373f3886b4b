// Keeping corrections: as a draft in the browser, and in a download or through `bnspkid review`.

const RETRY = 5; // seconds

/** Read or write the browser's storage, which may be turned off or full. */
function withStorage(use, otherwise) {
  try {
    return use(localStorage);
  } catch {
    return otherwise;
  }
}

/** The corrections that the page's own file lacks. Each analysis of a show has its own draft. */
class Draft {
  #prefix;
  #key;

  constructor({ show, identity }) {
    this.#prefix = `bnspkid draft ${JSON.stringify(show.uri)} `;
    this.#key = this.#prefix + identity;
  }

  read(key = this.#key) {
    return withStorage((storage) => JSON.parse(storage.getItem(key)).filter(isCorrection), []);
  }

  /** Add to what any tab has written, less what is now stored for good. Tell whether it worked. */
  write(corrections, stored) {
    const kept = newTo(stored, [...this.read(), ...corrections]);
    if (!kept.length) return this.discard();
    return withStorage((storage) => {
      storage.setItem(this.#key, JSON.stringify(kept));
      return true;
    }, false);
  }

  discard(key = this.#key) {
    withStorage((storage) => storage.removeItem(key));
    return true;
  }

  /** Return the keys of drafts that were made on other pages with this show's name. */
  others() {
    const keys = withStorage(Object.keys, []);
    return keys.filter((key) => key.startsWith(this.#prefix) && key !== this.#key);
  }
}

class Saving {
  #content;
  #editor;
  #draft;
  #stored; // the corrections in the page's file, or on the server
  #downloaded = 0; // how many corrections there were at the last download
  #drafted = true;
  #sending = false;
  #failure = "";

  constructor(content, editor) {
    [this.#content, this.#editor, this.#draft] = [content, editor, new Draft(content)];
    this.#stored = editor.corrections;
    editor.addEventListener("change", () => this.#keep());
    // Another tab of this page may write to the draft.
    if (!content.server) addEventListener("storage", () => editor.add(this.#draft.read()));
    const restored = editor.add(this.#draft.read());
    if (restored.length)
      notify("draft", "Your corrections were restored from this browser’s draft.");
    for (const key of this.#draft.others()) this.#offer(key);
  }

  /** A page can't know that a download was allowed, so one counts only beside a draft. */
  get isAtRisk() {
    const downloaded = this.#downloaded === this.#editor.corrections.length;
    return this.#unstored.length > 0 && !(downloaded && this.#drafted);
  }

  save() {
    if (this.#content.server) this.#send();
    else this.download();
  }

  download() {
    const file = new Blob([JSON.stringify(this.#editor), "\n"], { type: "application/json" });
    const stem = this.#content.show.uri.split(/[/\\]/).at(-1) || "show";
    element("a", { href: URL.createObjectURL(file), download: `${stem}-reviewed.json` }).click();
    this.#downloaded = this.#editor.corrections.length;
    this.#showStatus();
  }

  /** Take the corrections of a result that was saved from this show. */
  async open(file) {
    const refuse = (why) => notify("open", `${file.name} ${why}`, { warning: true });
    const saved = await new Response(file).json().catch(() => null);
    const corrections = saved?.layers?.corrections;
    const { show } = this.#content;
    if (saved?.format !== show.format) return refuse("is not a result of bnspkid.");
    if (saved.uri !== show.uri) return refuse(`is of another show, ${saved.uri}.`);
    if (saved.version !== show.version || !corrections?.every?.(isCorrection)) {
      return refuse("has no corrections that this page can read. Open it with “bnspkid review”.");
    }
    const take = () => {
      const steps = stepsOf(inForce(this.#editor.add(corrections)));
      notify("open", `${file.name} added ${counted(steps.length, "correction")}.`);
    };
    if (isSameRecording(saved, show)) return take();
    const actions = { "Take its corrections": take };
    notify("open", `${file.name} may be of another recording.`, { warning: true, actions });
  }

  discardDraft() {
    this.#draft.discard();
    this.#editor.load(this.#content);
  }

  get #unstored() {
    return newTo(this.#stored, this.#editor.corrections);
  }

  #offer(key) {
    const corrections = this.#draft.read(key);
    const discard = () => this.#draft.discard(key);
    const take = () => {
      this.#editor.add(corrections);
      if (this.#drafted) discard();
    };
    if (!newTo(this.#stored, corrections).length) return discard();
    const text = "This browser has a draft from another analysis or recording of the same name.";
    notify(key, text, { warning: true, actions: { "Apply it here": take, "Discard it": discard } });
  }

  #keep() {
    this.#drafted = this.#draft.write(this.#editor.corrections, this.#stored);
    if (this.#content.server) this.#send();
    this.#showStatus();
  }

  /** Send the whole history, which tells the server what the reader had seen. */
  async #send() {
    if (this.#sending || !this.#unstored.length) return;
    const { corrections } = this.#editor;
    this.#sending = true;
    const answer = await post({ identity: this.#content.identity, corrections });
    [this.#sending, this.#failure] = [false, answer.error ?? ""];
    if (this.#failure) {
      setTimeout(() => this.#send(), 1000 * RETRY);
      return this.#showStatus();
    }
    Object.assign(this.#content, answer.content);
    this.#stored = [...this.#content.show.layers.corrections, ...corrections];
    this.#editor.load(this.#content, newTo(corrections, this.#editor.corrections));
    for (const text of answer.conflicts) notify(text, text, { warning: true });
    for (const text of answer.notes) notify(text, text);
  }

  #showStatus() {
    byId("status").textContent = this.#status;
    byId("status").classList.toggle("unsaved", this.isAtRisk);
    byId("discard").disabled = !this.#unstored.length;
    if (!this.#failure) return dismiss("failure");
    const actions = { "Download a copy": () => this.download() };
    notify("failure", `Not saved: ${this.#failure}`, { warning: true, actions });
  }

  get #status() {
    const unstored = this.#unstored.length > 0;
    if (this.#content.server) return this.#failure ? "Not saved" : unstored ? "Saving…" : "Saved";
    if (!unstored) return "";
    if (this.#downloaded !== this.#editor.corrections.length) {
      return this.#drafted ? "Unsaved; draft kept" : "Unsaved";
    }
    return this.#drafted ? "Download started; draft kept" : "Check that the download arrived";
  }
}

function isSameRecording(ours, theirs) {
  const token = (show) => show.provenance?.archive?.recording;
  const times = (show) => JSON.stringify(show.layers.turns?.map(({ start, end }) => [start, end]));
  return token(ours) ? token(ours) === token(theirs) : times(ours) === times(theirs);
}

async function post(body) {
  try {
    const headers = { "Content-Type": "application/json" };
    const request = { method: "POST", headers, body: JSON.stringify(body) };
    return await (await fetch(location.pathname, request)).json();
  } catch {
    return { error: "bnspkid review does not answer. Is it still running?" };
  }
}
