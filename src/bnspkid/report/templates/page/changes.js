// Undo, redo, and the list of all the corrections in force.

function addHistory({ editor, speakers }) {
  const step = (act) => () => {
    speakers.finishTyping();
    act();
  };
  byId("undo").onclick = step(() => editor.undo());
  byId("redo").onclick = step(() => editor.redo());
  byId("show-history").onclick = () => {
    listSteps(editor);
    byId("history").showModal();
  };
}

function updateHistory({ editor }) {
  const last = editor.steps.at(-1);
  byId("undo").disabled = !last;
  byId("undo").title = last ? `Undo: ${account(last)}` : "";
  byId("redo").disabled = !stepToRedo(editor.corrections);
  if (byId("history").open) listSteps(editor);
}

function listSteps(editor) {
  const row = (step) => {
    const [{ by, at }] = step;
    const when = at && new Date(at).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
    const told = element(
      "p",
      {},
      account(step),
      span("quiet", [by, when].filter(Boolean).join(", ")),
    );
    return element("li", {}, told, step[0].id && button("Undo", () => editor.undo(step)));
  };
  byId("steps").replaceChildren(...editor.steps.toReversed().map(row));
}

/** Say what a step did. A correction knows its speakers by their times, and so does this. */
function account(step) {
  const [{ kind, speaker, to, span: stretch, text, only_here }] = step;
  const who = ([turn]) => `the speaker at ${clock(turn?.start ?? 0)}`;
  const [start, end] = [clock(stretch?.start ?? 0), clock(stretch?.end ?? 0)];
  const told = {
    name: `Named ${who(speaker)} ${text}`,
    clear: text ? `Took the name ${text} away` : `Left ${who(speaker)} unnamed`,
    merge: `Joined ${who(speaker)} to ${who(to)}`,
    move: `Gave ${start}–${end} to ${text || (to.length ? who(to) : "a new speaker")}`,
    words: text ? `Wrote “${text}” at ${start}` : `Deleted words at ${start}`,
  }[kind];
  const more = step.length > 1 ? `, and ${step.length - 1} more` : "";
  return told + more + (only_here ? ", in this show only" : "");
}
