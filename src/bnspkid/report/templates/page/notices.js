// Messages to the reader, each with the buttons that answer it.

const NOTICE_SECONDS = 10;

/** Show a message in the place of the last one on the same topic. A warning stays until closed. */
function notify(topic, text, { actions = {}, warning = false, stays = warning } = {}) {
  dismiss(topic);
  const answer = (act) => () => {
    notice.remove();
    act?.();
  };
  const notice = element(
    "div",
    { className: warning ? "notice warning" : "notice", role: warning ? "alert" : "status", topic },
    element("p", {}, text),
    ...Object.entries(actions).map(([name, act]) => button(name, answer(act))),
    button("×", answer(), { className: "close", ariaLabel: "Close" }),
  );
  byId("notices").append(notice);
  if (!stays) setTimeout(() => notice.remove(), 1000 * NOTICE_SECONDS);
}

function dismiss(topic) {
  [...byId("notices").children].find((notice) => notice.topic === topic)?.remove();
}

/** Do an act, and tell whether it was done. If it is refused, say why beside the field. */
function attempt(field, act) {
  try {
    act();
    return true;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    field.form.querySelector(".refusal").textContent = error.message;
    return false;
  }
}
