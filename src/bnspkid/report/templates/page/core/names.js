// People's names, and the labels of speakers who have none, as in core/names.py.

const ANONYMOUS = new RegExp(
  String.raw`^((speaker|spk|spkr|locuteur|inconnue?|unknown|voice|s|l)[ _#-]*\d+|(.*_)?spk\d+` +
    String.raw`|inconnu_.*|.*speaker#\d+.*|inconnue?|unknown|\d+` +
    "|(speaker|spk|spkr|locuteur)[ _#-]*[a-z]|(speaker|spk|spkr)[ _#-]+[a-z]{2})$",
  "i",
);
// Unicode takes no accent off these letters.
const STROKED = { ø: "o", ł: "l", đ: "d", ð: "d", ħ: "h", ŧ: "t", æ: "ae", œ: "oe", þ: "th" };

const anonymous = (number) => `speaker#${number}`;
const isAnonymous = (label) => ANONYMOUS.test(label);
const tidyName = (text) =>
  text
    .normalize("NFC")
    .replace(/[\s_]+/g, " ")
    .trim();

/** Return what all the ways to write one name share: no case, accents or punctuation. */
function nameKey(name) {
  const folded = name.toLowerCase().toUpperCase().toLowerCase().replaceAll("ς", "σ");
  const plain = folded
    .normalize("NFKD")
    .replace(/[\u0300-\u036f'’ʼ]/g, "")
    .replace(/[-.,‐‑–]/g, " ");
  return tidyName(plain.replace(/[^ -z]/g, (letter) => STROKED[letter] ?? letter));
}
