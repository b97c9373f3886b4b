// Finding the recording: where it lies, in the page itself, or in a file that the reader picks.

const LEEWAY = { seconds: 2, share: 0.005 }; // by which two measures of a length may differ
const PATIENCE = 3; // seconds

class Sources {
  #media = byId("media");
  #content;

  constructor(content) {
    this.#content = content;
    byId("pick").onchange = ({ target }) => target.files.length && this.#pick(target.files[0]);
  }

  /** Play the first source that the browser can, and that is as long as the show. */
  async load() {
    const text = byId("sound").textContent;
    byId("sound").remove();
    const embedded = text && new Blob([fromBase64(text)], { type: "audio/ogg" });
    const urls = [...this.#content.sources, ...(text ? [URL.createObjectURL(embedded)] : [])];
    const isKnown = urls.length || this.#content.show.audio;
    let why = isKnown ? "The recording is missing, or this browser can’t play it." : "";
    let doubted;
    for (const url of urls) {
      if (!(await this.#open(url))) continue;
      [why, doubted] = [this.#doubtOnLength("The recording"), url];
      if (!why) return this.#accept();
    }
    this.#ask(why || "This page holds no sound.", doubted === urls.at(-1) && urls.length > 0);
  }

  async #pick(file) {
    if (!(await this.#open(URL.createObjectURL(file)))) {
      return this.#ask(`This browser can’t play ${file.name}.`, false);
    }
    const doubt = this.#doubtOnLength(file.name) || this.#doubtOnName(file.name);
    if (doubt) this.#ask(doubt, true);
    else this.#accept();
  }

  #open(url) {
    byId("play").disabled = true;
    const told = () => notify("sound", "The sound is being prepared…", { stays: true });
    const waiting = setTimeout(told, 1000 * PATIENCE);
    return new Promise((tell) => {
      this.#media.oncanplay = () => tell(true);
      this.#media.onerror = () => tell(false);
      this.#media.src = url;
    }).finally(() => {
      clearTimeout(waiting);
      dismiss("sound");
    });
  }

  /** A result that does not state its length lasts at least until its last word. */
  #doubtOnLength(name) {
    const [length, expected] = [this.#media.duration, this.#content.duration];
    const isStated = this.#content.show.duration !== null && Number.isFinite(length);
    const off = isStated ? Math.abs(length - expected) : expected - length;
    if (off <= LEEWAY.seconds + LEEWAY.share * expected) return "";
    return `${name} lasts ${clock(length)} and the show ${clock(expected)}. Is it another one?`;
  }

  #doubtOnName(name) {
    const own = this.#content.show.audio?.split(/[/\\]/).at(-1);
    const stem = (text) => nameKey(text.replace(/\.\w+$/, ""));
    return !own || stem(own) === stem(name) ? "" : `This show was made from ${own}, not ${name}.`;
  }

  #accept() {
    byId("play").disabled = false;
    byId("no-sound").hidden = true;
    this.#media.dispatchEvent(new Event("accept"));
  }

  #ask(why, isPlayable) {
    byId("why-no-sound").textContent = why;
    byId("no-sound").hidden = false;
    Object.assign(byId("anyway"), { hidden: !isPlayable, onclick: () => this.#accept() });
  }
}

function fromBase64(text) {
  if (Uint8Array.fromBase64) return Uint8Array.fromBase64(text);
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < bytes.length; at += 1) bytes[at] = binary.charCodeAt(at);
  return bytes;
}
