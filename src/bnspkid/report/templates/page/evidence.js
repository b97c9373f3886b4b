// Why a speaker has their name, each piece with a way to hear it.

const EVIDENCE_SHOWN = 3; // pieces, until the reader asks for all

/** As Evidence.summary in core/result.py. */
const summary = ({ source, quote }) =>
  source === GIVEN ? GIVEN_REASON : [source, quote].filter(Boolean).join(": ");

const playButton = (onclick, ...content) =>
  element("button", { type: "button", className: "plays", onclick }, ...content);

/** List each source's best piece on the speaker's name, then on its rivals, then all the rest. */
function evidenceList({ label, speaker, evidence }, page) {
  const told = evidence.filter((piece) => piece.source !== GIVEN || piece.name !== label);
  const sorted = told.sort((a, b) => Boolean(b.picture) - Boolean(a.picture) || b.mass - a.mass);
  const kinds = Map.groupBy(sorted, ({ name, source, against }) => `${against} ${source} ${name}`);
  const best = [...kinds.values()].map(([piece]) => piece);
  const about = (name) => best.filter((piece) => piece.name === name);
  const names = [label, ...Object.keys(speaker.beliefs)];
  const pieces = [...new Set([...names.flatMap(about), ...sorted])];
  const list = (some) =>
    element("ul", { className: "evidence" }, ...some.map((piece) => evidenceItem(piece, page)));
  const rest = pieces.slice(EVIDENCE_SHOWN);
  const more = element("details", {}, element("summary", {}, `${rest.length} more`));
  more.addEventListener("toggle", () => more.append(list(rest)), { once: true });
  return element("div", {}, list(pieces.slice(0, EVIDENCE_SHOWN)), rest.length && more);
}

function evidenceItem(piece, page) {
  const about = piece.against ? `not ${piece.name}` : piece.name;
  const kind = [piece.source, about, percent(piece.mass)].join(" · ");
  const quote = piece.source === GIVEN ? GIVEN_REASON : piece.quote;
  const what = span(
    "what",
    span(piece.against ? "kind against" : "kind", kind),
    piece.show && span("kind", ` in ${piece.show} ↗`),
    piece.picture && element("img", { src: jpeg(piece.picture), alt: "The caption on screen" }),
    quote && span("quote", quote),
  );
  const when = span("when", piece.time === null ? "" : clock(piece.time));
  return element("li", {}, evidenceControl(piece, page, [when, what]));
}

/** Wrap the content in whatever plays the piece's moment, here or in another show's page. */
function evidenceControl({ show, time }, { player, content: { links } }, content) {
  const [, link] = links.find(([name]) => name === show) ?? [];
  if (link) {
    const href = link + (time === null ? "" : `#t=${time}`);
    return element("a", { href, target: "_blank" }, ...content);
  }
  if (show || time === null) return element("div", {}, ...content);
  return playButton(() => player.play(time), ...content);
}
