// The keyboard, and what a double click must not do twice.

function addKeys(page, save) {
  const [plain, withControl] = [plainKeys(page), controlKeys(save)];
  let clicked = null; // a control that has the focus only because the mouse pressed it

  /** Return what a key does, unless the control that has the focus needs it. */
  const action = ({ key, ctrlKey, metaKey, altKey, shiftKey, target }) => {
    const pressed = key?.toLowerCase(); // choosing a suggested name sends an event with no key
    const isText = target.matches(
      "textarea, input:not([type=range], [type=checkbox], [type=file])",
    );
    if (altKey || target.closest("dialog")) return null;
    if (ctrlKey || metaKey) {
      const isTyping = isText && target.value !== target.defaultValue;
      if (isTyping && pressed !== "s") return null;
      return withControl.get(shiftKey && pressed === "z" ? "y" : pressed);
    }
    if (isText || target.matches("select")) return null;
    const isPressable = target.matches("button:not(.plays), summary, input:not([type=range])");
    return pressed === " " && isPressable && target !== clicked ? null : plain.get(pressed);
  };
  addEventListener("keydown", (event) => {
    if (event.key === "Tab") clicked = null;
    const act = action(event);
    if (!act) return;
    event.preventDefault();
    act();
  });
  addEventListener(
    "keyup",
    (event) => event.key === " " && action(event) && event.preventDefault(),
  );
  addEventListener(
    "pointerdown",
    ({ target }) => (clicked = target.closest("button, summary, input")),
  );
  addEventListener("click", ignoreSecondClick, true);
}

function plainKeys({ editor, player, speakers, transcript, passages }) {
  const playTurn = (step) => {
    const { turns } = editor.result;
    const back = step < 0 ? 1 : 0; // within a second of a turn's start, go to the one before
    const turn = turns[lastStarted(turns, player.moment - back) + Math.max(step, 0)];
    if (turn) player.play(turn.start);
  };
  const selectedOr = (tokens) => (passages.selected.length ? passages.selected : tokens);
  const search = () => {
    showPane("transcript");
    byId("query").focus();
  };
  return new Map([
    [" ", () => player.toggle()],
    ["arrowleft", () => player.seek(player.time - SKIP)],
    ["arrowright", () => player.seek(player.time + SKIP)],
    ["n", () => playTurn(1)],
    ["p", () => playTurn(-1)],
    ["e", () => speakers.edit(speakers.speaking)],
    ["g", () => passages.give(selectedOr(transcript.paragraph?.turn))],
    ["w", () => passages.edit(selectedOr(transcript.paragraph?.tokens))],
    ["q", () => passages.copy(selectedOr(transcript.paragraph?.tokens))],
    ["/", search],
  ]);
}

function controlKeys(save) {
  return new Map([
    ["s", save],
    ["z", () => byId("undo").click()],
    ["y", () => byId("redo").click()],
  ]);
}

/** After a correction, the second click of a double click would repeat it or hit another button. */
function ignoreSecondClick(event) {
  if (event.detail !== 2 || !event.target.closest("button:not(.plays, .repeats, .count)")) return;
  event.preventDefault();
  event.stopPropagation();
}
