// The sound and its controls. Other parts follow `time` through the "move" and "jump" events.

const SKIP = 5; // seconds

class Player extends EventTarget {
  time = 0; // kept here, so that the page can be read without sound too
  #media = byId("media");
  #stop = Infinity;
  #duration;
  #frame;

  constructor(duration) {
    super();
    this.#duration = duration;
    const media = this.#media;
    media.onloadedmetadata = () => (media.currentTime = this.time);
    media.onplay = media.onpause = media.onemptied = () => this.#showState();
    media.ontimeupdate = () => this.#follow(); // a hidden tab draws no frames
    byId("play").onclick = byId("screen").onclick = () => this.toggle();
    byId("position").oninput = ({ target }) => this.seek(target.valueAsNumber);
    byId("speed").onchange = ({ target }) => {
      media.playbackRate = media.defaultPlaybackRate = Number(target.value);
    };
  }

  /** The time for finding what is heard, since a seek can land just short. */
  get moment() {
    return this.time + 0.005;
  }

  seek(time) {
    this.#stop = Infinity;
    this.#move(Math.min(Math.max(time, 0), this.#duration));
    if (this.#media.readyState) this.#media.currentTime = this.time;
    this.dispatchEvent(new Event("jump"));
  }

  play(start, stop = Infinity) {
    this.seek(start);
    this.#stop = stop;
    this.#resume();
  }

  toggle() {
    if (this.#media.paused) this.#resume();
    else this.#media.pause();
  }

  #resume() {
    if (!byId("play").disabled) this.#media.play().catch(() => {}); // a pause may interrupt it
  }

  #showState() {
    const playing = !this.#media.paused;
    byId("play").classList.toggle("playing", playing);
    byId("play").ariaLabel = playing ? "Pause" : "Play";
    cancelAnimationFrame(this.#frame);
    const draw = () => {
      this.#follow();
      this.#frame = requestAnimationFrame(draw);
    };
    if (playing) draw();
  }

  #follow() {
    if (this.#media.paused || !this.#media.readyState) return;
    if (this.#media.currentTime < this.#stop) return this.#move(this.#media.currentTime);
    this.#media.pause();
    this.#stop = Infinity;
  }

  #move(time) {
    this.time = time;
    byId("position").value = time;
    if (byId("time").textContent !== clock(time)) {
      byId("time").textContent = byId("position").ariaValueText = clock(time);
    }
    this.dispatchEvent(new Event("move"));
  }
}
