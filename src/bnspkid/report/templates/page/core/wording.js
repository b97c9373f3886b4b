// Words as the reader sees and edits them. A token is a word, or the pieces that a recogniser cut
// one into, as "Anne" and "-Marie".

const WORD_PIECE = /^(-[\p{L}\p{N}]|[.,]\d|\.\p{L}\.|['’](s|t|d|m|re|ve|ll)(?![\p{L}\p{N}]))/u;
const ELIDED = /^[^\p{L}\p{N}]*([cdjlmnost]|\p{L}*qu|aujourd)$/iu;
const NAME_IN_TOKEN = /^([^\p{L}]*(?:(?:[dl]|qu)['’](?=\p{Lu}))?)(.*?)((?:['’]s)?[^\p{L}]*)$/su;
const ALIKE = 0.6; // the share of letters that two spellings of one name have in common

/** As _continues in formats/segments.py. */
function continues(before, text) {
  if (!"-.,'’".includes(text[0])) return false;
  if (WORD_PIECE.test(text)) return /[\p{L}\p{N}]$/u.test(before);
  return /^['’]/.test(text) && ELIDED.test(before);
}

function tokensOf(words) {
  const pieces = runsOf(words, (a, b) => a.speaker === b.speaker && continues(a.text, b.text));
  return pieces.map((own) => {
    const [{ start, speaker }, { end }] = [own[0], own.at(-1)];
    return { start, end, speaker, text: own.map((word) => word.text).join(""), words: own };
  });
}

const textOf = (tokens) => tokens.map((token) => token.text).join(" ");

/** Return the new text of each token that an edit changed. The others keep their times. */
function differences(tokens, text) {
  const [old, typed] = [
    tokens.map((token) => token.text),
    text.normalize("NFC").match(/\S+/g) ?? [],
  ];
  const texts = [...old];
  let [from, since] = [0, 0];
  for (const [to, until] of [...alignment(old, typed), [old.length, typed.length]]) {
    const written = typed.slice(since, until).join(" ");
    texts.fill("", from, to);
    if (from < to) texts[from] = written;
    else if (written && from) texts[from - 1] += ` ${written}`;
    else if (written) texts[0] = `${written} ${texts[0]}`;
    [from, since] = [to + 1, until + 1];
  }
  return new Map(
    tokens.flatMap((token, at) => (texts[at] === old[at] ? [] : [[token, texts[at]]])),
  );
}

/** Return the spans and texts that make some changes to tokens. A correction finds words by their
 * times, so a neighbour whose time can't be told from a changed word's is written again too. */
function rewritings(words, changes) {
  const texts = new Map();
  for (const [token, text] of changes) {
    token.words.forEach((word, at) => texts.set(presentCopy(words, word), at ? "" : text));
  }
  const together = (a, b) =>
    middle(b) <= a.end || middle(a) >= b.start || (texts.has(a) && texts.get(b) === "");
  return [...bySpeaker(words).values()]
    .flatMap((own) => runsOf(own, together))
    .filter((run) => run.some((word) => texts.has(word)))
    .map((run) => ({
      span: { start: run[0].start, end: Math.max(...run.map((word) => word.end)) },
      text: run
        .map((word) => texts.get(word) ?? word.text)
        .filter(Boolean)
        .join(" "),
      speaker: run[0].speaker,
    }));
}

/** A save may come back while the reader types, with new copies of the same words. */
function presentCopy(words, word) {
  if (words.includes(word)) return word;
  return words.find((other) => other.start === word.start && other.text === word.text);
}

function areAlike(name, other) {
  const [ours, theirs] = [name, other].map((text) => [...nameKey(text)]);
  return 2 * alignment(ours, theirs).length >= ALIKE * (ours.length + theirs.length);
}

/** Find where the words have another spelling of a name, whole or one part of it. Return each place
 * as the index of its first token, its tokens, and their text when respelt. */
function mentions(tokens, spellings, name) {
  const parts = name.split(" ");
  const forms = spellings.flatMap((spelling) => {
    const old = spelling.split(" ");
    const each = old.length === parts.length ? old.map((part, at) => [[part], parts[at]]) : [];
    return [[old, name], ...each];
  });
  forms.sort(([a], [b]) => b.length - a.length);
  const split = tokens.map((token) => token.text.match(NAME_IN_TOKEN).slice(1));
  const reads = (at, part) => split[at]?.[1] === part;
  const found = [];
  for (let at = 0; at < tokens.length; at += 1) {
    const [old, right] = forms.find(([form]) => form.every((part, n) => reads(at + n, part))) ?? [];
    if (!old) continue;
    const own = tokens.slice(at, at + old.length);
    const text = split[at][0] + right + split[at + old.length - 1][2];
    if (text !== textOf(own)) found.push({ at, tokens: own, text });
    at += old.length - 1;
  }
  return found;
}
