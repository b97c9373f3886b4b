// Small tools for making and changing elements.

const byId = (id) => document.getElementById(id);

/** Make an element. Strings among the children become text, never markup. */
function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

function button(text, onclick, properties = {}) {
  return element("button", { type: "button", className: "small", onclick, ...properties }, text);
}

const span = (className, ...children) => element("span", { className }, ...children);
const jpeg = (base64) => `data:image/jpeg;base64,${base64}`;

/** Only certainty reads 100%. */
const percent = (share) => `${share >= 1 ? 100 : Math.min(Math.round(share * 100), 99)}%`;

const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** Move a class from the elements that have it to others. */
function marker(name) {
  let marked = [];
  return (targets) => {
    const next = [targets].flat().filter(Boolean);
    if (next.length === marked.length && next.every((each, at) => each === marked[at]))
      return false;
    for (const each of marked) each.classList.remove(name);
    for (const each of next) each.classList.add(name);
    marked = next;
    return true;
  };
}

/** Set an element's children. Those that stay are not touched, so they keep the focus. */
function arrange(parent, children) {
  const wanted = new Set(children);
  for (const child of [...parent.children]) if (!wanted.has(child)) child.remove();
  let next = parent.firstElementChild;
  for (const child of children) {
    if (child === next) next = next.nextElementSibling;
    else parent.insertBefore(child, next);
  }
}

/** Return a function that is true when its arguments differ from those of the call before. */
function changeDetector() {
  let last;
  return (...values) => {
    const before = last;
    last = JSON.stringify(values);
    return last !== before;
  };
}

/** Hold a redrawing back while the mouse is down. Pressing a button ends the typing of a name, and
 * if the cards moved then, the button would be gone from under the pointer before its release. */
function betweenClicks(draw) {
  let [pressed, due] = [false, false];
  const release = () => {
    pressed = false;
    setTimeout(() => due && !pressed && request());
  };
  const request = () => {
    due = pressed;
    if (!due) draw();
  };
  addEventListener("mousedown", () => (pressed = true), true);
  addEventListener("mousemove", ({ buttons }) => pressed && !buttons && release(), true);
  for (const type of ["mouseup", "keydown"]) addEventListener(type, release, true);
  return request;
}
