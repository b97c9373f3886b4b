// The page's scripts are joined into one, in the order that report/page.py gives.
// Those in this folder know nothing of the page. Most mirror a Python module, function for
// function, since a saved result must be the one that Python reads from its corrections.
"use strict";

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

/** Return the first item whose measure is least. */
function least(items, measure) {
  let [best, lowest] = [undefined, Infinity];
  for (const item of items) {
    const value = measure(item);
    if (best === undefined || value < lowest) [best, lowest] = [item, value];
  }
  return best;
}

/** Cut a list wherever an item does not go with the one before it. */
function runsOf(items, goesOn) {
  const runs = [];
  for (const item of items) {
    const run = runs.at(-1);
    if (run && goesOn(run.at(-1), item, run)) run.push(item);
    else runs.push([item]);
  }
  return runs;
}

/** Return the pairs of indices of the longest sequence that two lists have in common. */
function alignment(ours, theirs) {
  const lengths = Array.from({ length: ours.length + 1 }, () => new Uint16Array(theirs.length + 1));
  for (let i = ours.length - 1; i >= 0; i -= 1) {
    for (let j = theirs.length - 1; j >= 0; j -= 1) {
      const skipping = Math.max(lengths[i + 1][j], lengths[i][j + 1]);
      lengths[i][j] = ours[i] === theirs[j] ? lengths[i + 1][j + 1] + 1 : skipping;
    }
  }
  const pairs = [];
  for (let [i, j] = [0, 0]; i < ours.length && j < theirs.length;) {
    if (ours[i] === theirs[j]) pairs.push([i++, j++]);
    else if (lengths[i + 1][j] >= lengths[i][j + 1]) i += 1;
    else j += 1;
  }
  return pairs;
}
