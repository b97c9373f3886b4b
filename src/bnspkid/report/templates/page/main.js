// Put the parts together, and handle the menu and the address.

const page = { content: JSON.parse(byId("content").textContent) };
page.editor = new Editor(page.content);
page.lineup = new Lineup(page.content);
page.player = new Player(page.content.duration);
page.saving = new Saving(page.content, page.editor);
page.lineup.update(page.editor.result);
page.speakers = new Speakers(page);
page.timeline = new Timeline(page);
page.transcript = new Transcript(page);
page.passages = new Passages(page);
page.search = new Search(page);

const draw = betweenClicks(() => {
  for (const part of [page.speakers, page.timeline, page.transcript, page.search]) part.update();
  updateHistory(page);
});

/** An offer that followed an act no longer fits once the reader has done something else. */
const isNewAct = changeDetector();

function onChange() {
  const last = page.editor.corrections.at(-1);
  if (isNewAct(last?.id)) dismiss("act");
  if (!last || last.kind === "undo") dismiss("mentions");
  page.lineup.update(page.editor.result);
  draw();
}

function save() {
  page.speakers.finishTyping();
  page.saving.save();
}

/** Go to #t=SECONDS&speaker=LABEL&q=WORDS, of which any may be left out. */
function goToAddress() {
  const address = new URLSearchParams(location.hash.slice(1));
  const label = address.has("speaker") ? page.editor.find(address.get("speaker")) : undefined;
  const entry = page.lineup.called(label);
  let time = Number.parseFloat(address.get("t"));
  if (Number.isNaN(time)) time = entry?.turns[0].start;
  // A time that was rounded down would fall in the turn of whoever spoke before.
  time = entry?.turns.find(({ start }) => start - 1 < time && time <= start)?.start ?? time;
  if (Number.isFinite(time)) page.player.seek(time);
  const heard = Number.isFinite(time) ? page.transcript.paragraph?.tokens[0].speaker : undefined;
  const shown = entry ?? page.lineup.called(heard);
  if (shown) page.speakers.show(shown);
  if (!address.has("q")) return;
  byId("query").value = address.get("q");
  page.search.find();
}

function addMenu({ content, editor, saving, speakers }) {
  const [by, key] = [byId("by"), "bnspkid user"];
  const remembered = withStorage((storage) => storage.getItem(key));
  editor.by = by.value = remembered ?? content.server?.user ?? "";
  by.oninput = () => {
    editor.by = by.value.trim();
    withStorage((storage) => storage.setItem(key, editor.by));
  };
  byId("menu").onclick = ({ target }) => {
    if (target.matches("button")) byId("menu").hidePopover();
  };
  byId("download").onclick = () => {
    speakers.finishTyping();
    saving.download();
  };
  byId("open").onclick = () => byId("saved").click();
  byId("saved").onchange = async ({ target }) => {
    await saving.open(target.files[0]);
    target.value = "";
  };
  byId("discard").onclick = () => ask("discarding", () => saving.discardDraft());
  byId("show-keys").onclick = () => byId("keys").showModal();
}

for (const tab of byId("panes").children) tab.onclick = () => showPane(tab.value);
byId("save").onclick = save;
page.editor.addEventListener("change", onChange);
addEventListener("beforeunload", (event) => {
  if (page.saving.isAtRisk || page.speakers.isTyping) event.preventDefault();
});
addEventListener("hashchange", goToAddress);
addEventListener("DOMContentLoaded", () => new Sources(page.content).load());
addMenu(page);
addHistory(page);
addKeys(page, save);
addPicture(page.content, page.player);
showPane("transcript");
draw();
goToAddress();
