// Giving a name, and what follows from it: other shows change, and mentions may need respelling.

const CONTEXT = 4; // words on each side of a mention

const otherShows = (shows) => (shows === true ? "other shows" : counted(shows, "other show"));

/** Take what was typed for a speaker: a name, the label of an unnamed speaker, or nothing. */
function giveName({ editor, lineup }, label, text) {
  const { evidence, standing } = lineup.called(label);
  const name = tidyName(text);
  if (name === label && standing === GIVEN) return;
  const shows = editor.elsewhere(label);
  const step = name ? editor.rename(label, text) : editor.clear(label);
  if (shows && step.length && name !== label) {
    const actions = { "Only in this show": () => editor.keepHere(step) };
    notify("act", `This changes the name in ${otherShows(shows)} too.`, { actions, stays: true });
  }
  if (step[0]?.kind !== "name") return;
  const spellings = new Set([label, ...evidence.map((piece) => piece.name)]);
  const alike = [...spellings].filter((old) => old !== name && areAlike(old, name));
  offerRespelling(editor, alike, name);
}

function offerRespelling(editor, spellings, name) {
  if (!spellings.length) return;
  const tokens = tokensOf(editor.result.words);
  const found = mentions(tokens, spellings, name);
  if (!found.length) return;
  const text = `The transcript spells ${name} otherwise in ${counted(found.length, "place")}.`;
  const actions = { "Respell…": () => askToRespell(editor, spellings, name) };
  notify("mentions", text, { actions, stays: true });
}

/** List the mentions, since one of a surname alone may be of somebody else. */
function askToRespell(editor, spellings, name) {
  const tokens = tokensOf(editor.result.words);
  const rows = mentions(tokens, spellings, name).map(({ at, tokens: own, text }) => {
    const box = element("input", { type: "checkbox", checked: true });
    const before = textOf(tokens.slice(Math.max(at - CONTEXT, 0), at));
    const after = textOf(tokens.slice(at + own.length, at + own.length + CONTEXT));
    const change = [element("del", {}, textOf(own)), " ", element("ins", {}, text)];
    const quote = span("", `${before} `, ...change, ` ${after}`);
    const row = element("label", {}, box, span("when", clock(own[0].start)), quote);
    return { box, row, changes: [...differences(own, text)] };
  });
  byId("mentions").replaceChildren(...rows.map(({ row }) => row));
  ask("respell", () => {
    editor.editWords(new Map(rows.flatMap(({ box, changes }) => (box.checked ? changes : []))));
  });
}

/** Show a dialog, which closes once `answer` has taken its form without a refusal. */
function ask(id, answer) {
  const [dialog, form] = [byId(id), byId(id).querySelector("form")];
  form.querySelector(".refusal").textContent = "";
  form.querySelector(".cancel").onclick = () => dialog.close();
  form.onsubmit = (event) => {
    event.preventDefault();
    if (attempt(form.elements[0], () => answer(event.submitter))) dialog.close();
  };
  dialog.showModal();
}
