// The overview of an archive. Users' text only ever becomes text nodes and encoded parts of links.

const DAY = 86_400_000;
const DRAWN = 6; // people with a colour of their own in the chart
const [UNNAMED, HEARD] = [0, 2];

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const fieldsOf = new Map(Object.entries(data.fields));
const shows = data.shows.map(([name, date, duration, fields, speakers]) => ({
  name,
  date,
  duration,
  about: Object.values(fields).join(" · "),
  speakers: speakers.map(([label, seconds, start, standing]) => ({ label, seconds, start, standing })),
}));

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function drawing(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

const sum = (items, of) => items.reduce((total, item) => total + of(item), 0);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const aboutPerson = (label) => Object.values(fieldsOf.get(label) ?? {}).join(" · ");

const foldedTexts = new Map();
function folded(text) {
  if (!foldedTexts.has(text)) foldedTexts.set(text, text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase());
  return foldedTexts.get(text);
}

function clock(seconds) {
  const [whole, two] = [Math.round(seconds), (n) => String(n).padStart(2, "0")];
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  return `${hours ? `${hours}:${two(minutes)}` : minutes}:${two(whole % 60)}`;
}

function link(text, show, speaker) {
  const page = `shows/${show.name.split("/").map(encodeURIComponent).join("/")}.html`;
  const place = speaker ? `#t=${speaker.start}&speaker=${encodeURIComponent(speaker.label)}` : "";
  return element("a", { href: page + place }, text);
}

/** Return the appearances in the period for which each word typed fits the person or the show. */
function chosen() {
  const words = folded(byId("search").value).split(/\s+/).filter(Boolean);
  const [since, until] = [byId("since").value, byId("until").value];
  const found = { shows: [], appearances: [] };
  for (const show of shows) {
    if ((since && !(show.date >= since)) || (until && !(show.date <= until))) continue;
    const left = words.filter((word) => !folded(`${show.name} ${show.date ?? ""} ${show.about}`).includes(word));
    const fits = ({ label }) => left.every((word) => folded(`${label} ${aboutPerson(label)}`).includes(word));
    const speakers = show.speakers.filter(fits);
    if (speakers.length || !left.length) found.shows.push(show);
    for (const speaker of speakers) found.appearances.push({ show, speaker });
  }
  return found;
}

function peopleOf(appearances) {
  const people = new Map();
  for (const appearance of appearances) {
    const { label, seconds, standing } = appearance.speaker;
    if (!people.has(label)) people.set(label, { label, standing, seconds: 0, last: "", longest: appearance, appearances: [] });
    const person = people.get(label);
    person.seconds += seconds;
    person.standing = Math.min(person.standing, standing);
    person.appearances.push(appearance);
    if (seconds > person.longest.speaker.seconds) person.longest = appearance;
    if (appearance.show.date > person.last) person.last = appearance.show.date;
  }
  return [...people.values()];
}

/** A table that sorts by any column and grows on demand. Return the function that fills it. */
function table(section, columns, { sortedBy, first }) {
  const order = new Intl.Collator("en", { numeric: true }).compare;
  const [body, more] = [element("tbody"), element("button", { className: "more" })];
  let [items, limit, key, descending] = [[], first, columns[sortedBy], true];
  const heads = columns.map((column) => {
    const onclick = () => {
      descending = key === column ? !descending : Boolean(column.descending);
      key = column;
      draw();
    };
    return element("th", { className: column.style ?? "" }, element("button", { onclick }, column.title));
  });

  function draw() {
    const keyed = items.map((item) => [key.value(item), item]);
    keyed.sort(([a], [b]) => (typeof a === "number" ? a - b : order(a, b)) * (descending ? -1 : 1));
    const cell = (item, { style = "", value, show = value }) => element("td", { className: style }, ...[show(item)].flat());
    body.replaceChildren(...keyed.slice(0, limit).map(([, item]) => element("tr", {}, ...columns.map((c) => cell(item, c)))));
    heads.forEach((head, at) => head.setAttribute("aria-sort", columns[at] !== key ? "none" : descending ? "descending" : "ascending"));
    more.textContent = `Show more of the ${items.length.toLocaleString("en")}`;
    more.hidden = items.length <= limit;
    section.hidden = !items.length;
  }

  more.onclick = () => {
    limit *= 4;
    draw();
  };
  section.append(element("table", {}, element("thead", {}, element("tr", {}, ...heads)), body), more);
  return (rows) => {
    [items, limit] = [rows, first];
    draw();
  };
}

/** Open or close, below a person's row, the list of all their shows. */
function unfold(button, person) {
  const [row, open] = [button.closest("tr"), button.getAttribute("aria-expanded") === "true"];
  button.setAttribute("aria-expanded", !open);
  if (open) return row.nextSibling.remove();
  const latest = [...person.appearances].sort((a, b) => (b.show.date ?? "").localeCompare(a.show.date ?? ""));
  const lines = latest.map(({ show, speaker }) =>
    element("li", {}, link(show.name, show, speaker),
      element("span", { className: "date quiet" }, show.date ?? ""),
      element("span", { className: "number" }, clock(speaker.seconds))));
  const list = element("ul", { className: "appearances" }, ...lines);
  row.after(element("tr", {}, element("td", { colSpan: row.cells.length }, list)));
}

function showsButton(person) {
  const button = element("button", { onclick: () => unfold(button, person) }, counted(person.appearances.length, "show"));
  button.setAttribute("aria-expanded", false);
  return button;
}

function nameCell({ label, standing, longest }) {
  const mark = element("span", { className: "heard", title: "Nothing attests this spelling" }, "by ear");
  return [link(label, longest.show, longest.speaker), standing === HEARD ? mark : ""];
}

const personColumns = (title, ...others) => [
  { title, value: (person) => person.label, show: nameCell },
  ...others,
  { title: "Last heard", style: "date roomy", descending: true, value: (person) => person.last },
  { title: "Time", style: "number", descending: true, value: (person) => person.seconds, show: (person) => clock(person.seconds) },
  { title: "Heard in", style: "number", descending: true, value: (person) => person.appearances.length, show: showsButton },
];
const unnamedTime = (show) => sum(show.speakers, (speaker) => (speaker.standing === UNNAMED ? speaker.seconds : 0));
const namedIn = (show) => show.speakers.filter(({ standing }) => standing !== UNNAMED).sort((a, b) => b.seconds - a.seconds);

const fillUnnamed = table(byId("unnamed"), personColumns("Voice"), { sortedBy: 2, first: 5 });
const about = { title: "About", style: "quiet", value: (person) => aboutPerson(person.label) };
const fillPeople = table(byId("people"), personColumns("Person", ...(fieldsOf.size ? [about] : [])), { sortedBy: fieldsOf.size ? 3 : 2, first: 25 });
const fillShows = table(byId("shows"), [
  { title: "Show", value: (show) => show.name, show: (show) => [link(show.name, show), element("div", { className: "quiet" }, show.about)] },
  { title: "Date", style: "date", descending: true, value: (show) => show.date ?? "" },
  { title: "Named", style: "roomy", descending: true, value: (show) => namedIn(show).length,
    show: (show) => namedIn(show).flatMap((speaker, at) => [at ? ", " : "", link(speaker.label, show, speaker)]) },
  { title: "Length", style: "number roomy", descending: true, value: (show) => show.duration, show: (show) => clock(show.duration) },
  { title: "Unnamed", style: "number", descending: true, value: unnamedTime, show: (show) => clock(unnamedTime(show)) },
], { sortedBy: 1, first: 25 });

/** Return the seconds of each series in each week, by the number of weeks since a Monday of 1969. */
function weekly(appearances, series) {
  const [places, weeks] = [new Map(series.map(({ label }, at) => [label, at])), new Map()];
  for (const { show, speaker } of appearances) {
    if (!show.date) continue;
    show.week ??= Math.floor((Date.parse(show.date) / DAY + 3) / 7);
    if (!weeks.has(show.week)) weeks.set(show.week, series.map(() => 0));
    const at = speaker.standing === UNNAMED ? series.length - 1 : places.get(speaker.label) ?? series.length - 2;
    weeks.get(show.week)[at] += speaker.seconds;
  }
  return weeks;
}

/** Return a round step that cuts `most` seconds into at most four parts, and how to write it. */
function scaleFor(most) {
  const [unit, name] = most > 3 * 3600 ? [3600, "h"] : most > 180 ? [60, "min"] : [1, "s"];
  const power = 10 ** Math.floor(Math.log10(Math.max(most / unit / 4, 1)));
  const step = [1, 2, 5, 10].map((n) => n * power).find((n) => 4 * n * unit >= most);
  return { step: step * unit, parts: Math.ceil(most / (step * unit)) || 1, write: (part) => `${part * step} ${name}` };
}

function drawWeeks(appearances, named) {
  const leaders = [...named].sort((a, b) => b.seconds - a.seconds).slice(0, DRAWN);
  const series = [
    ...leaders.map(({ label }, at) => ({ label, name: label, colour: `var(--series-${at})` })),
    { name: "Other people", colour: "var(--others)" },
    { name: "Unnamed", colour: "var(--unnamed)" },
  ];
  const [section, weeks] = [byId("weeks"), weekly(appearances, series)];
  section.hidden = !weeks.size;
  if (!weeks.size) return;
  const [first, last] = [Math.min(...weeks.keys()), Math.max(...weeks.keys())];
  const monday = (week) => new Date((7 * week - 3) * DAY).toISOString().slice(0, 10);
  const scale = scaleFor(Math.max(...[...weeks.values()].map((times) => sum(times, Number))));
  const [width, left, top, bottom] = [section.querySelector(".chart").clientWidth, 52, 10, 190];
  const slot = Math.min((width - left) / (last - first + 1), 96);
  const y = (seconds) => bottom - ((bottom - top) * seconds) / (scale.step * scale.parts);
  const svg = drawing("svg", { width, height: bottom + 22, role: "img", "aria-label": "Speaking time by week" });
  for (let part = 0; part <= scale.parts; part++) {
    const at = y(part * scale.step);
    svg.append(drawing("line", { x1: left, x2: width, y1: at, y2: at }),
      drawing("text", { x: left - 6, y: at + 4, "text-anchor": "end" }, scale.write(part)));
  }
  for (let week = first; week <= last && left + (week - first) * slot + 70 <= width; week += Math.ceil(90 / slot)) {
    svg.append(drawing("text", { x: left + (week - first) * slot, y: bottom + 16 }, monday(week)));
  }
  for (const [week, times] of weeks) {
    let below = 0;
    times.forEach((seconds, at) => {
      const box = { x: left + (week - first) * slot, y: y(below + seconds), width: Math.max(slot * 0.85, 1), height: y(0) - y(seconds) };
      const title = drawing("title", {}, `${series[at].name}: ${clock(seconds)} in the week of ${monday(week)}`);
      if (seconds) svg.append(drawing("rect", { ...box, fill: series[at].colour }, title));
      below += seconds;
    });
  }
  section.querySelector(".chart").replaceChildren(svg);
  const drawn = series.filter((_, at) => [...weeks.values()].some((times) => times[at]));
  section.querySelector(".legend").replaceChildren(...drawn.map(({ name, colour }) => {
    const swatch = element("i");
    swatch.style.background = colour;
    return element("li", {}, swatch, name);
  }));
}

function update() {
  const found = chosen();
  const people = peopleOf(found.appearances);
  const [unnamed, named] = [true, false].map((is) => people.filter((person) => (person.standing === UNNAMED) === is));
  const [spoken, undated] = [sum(people, (person) => person.seconds), found.shows.filter((show) => !show.date).length];
  const length = spoken < 36_000 ? clock(spoken) : counted(Math.round(spoken / 3600), "hour");
  const share = Math.round((100 * sum(named, (person) => person.seconds)) / (spoken || 1));
  byId("summary").textContent = !found.shows.length
    ? shows.length ? "Nothing matches. To find what was said, run bnspkid search." : "There are no shows yet."
    : `${counted(found.shows.length, "show")}${undated ? ` (${undated} with no date)` : ""}, ${length} of speech, ${share}% of it by ${counted(named.length, "named speaker")}.`;
  drawWeeks(found.appearances, named);
  fillUnnamed(unnamed);
  fillPeople(named);
  fillShows(found.shows);
  byId("weeks").redraw = () => drawWeeks(found.appearances, named);
}

byId("filters").addEventListener("input", update);
byId("filters").addEventListener("submit", (event) => event.preventDefault());
addEventListener("resize", () => byId("weeks").redraw());
addEventListener("pageshow", update);
