// The picture of a video, and its captions. Where the browser can't play the video, or the page
// has travelled without it, a still from the turn that is heard stands in.

function addPicture({ show, stills }, player) {
  const [media, still] = [byId("media"), byId("still")];
  const captions = show.layers.captions.toSorted(byStart);
  const showStill = () => {
    const shown = stills[Math.max(lastStarted(stills, player.moment), 0)];
    if (!still.hidden && still.getAttribute("src") !== shown.url) still.src = shown.url;
    still.classList.toggle("past", !still.hidden && player.moment > shown.end);
  };
  const choose = () => {
    media.hidden = !media.videoWidth || byId("play").disabled;
    still.hidden = !media.hidden || !stills.length;
    byId("screen").hidden = media.hidden && still.hidden;
    byId("picture").hidden = byId("screen").hidden && !captions.length;
    showStill();
  };
  media.addEventListener("accept", choose);
  media.addEventListener("emptied", choose);
  player.addEventListener("move", showStill);
  choose();
  listCaptions(captions, player);
}

function listCaptions(captions, player) {
  const item = ({ start, text, picture }) => {
    const shown = picture && element("img", { src: jpeg(picture), alt: "", loading: "lazy" });
    const content = [span("when", clock(start)), span("what", shown, span("quote", text))];
    return element(
      "li",
      {},
      playButton(() => player.play(start), ...content),
    );
  };
  const list = byId("captions");
  list.hidden = !captions.length;
  list.querySelector("summary").textContent = `${counted(captions.length, "caption")} on screen`;
  const fill = () => list.append(element("ul", { className: "evidence" }, ...captions.map(item)));
  list.addEventListener("toggle", fill, { once: true });
}
