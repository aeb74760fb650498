// Rank the sections that tools/search.py lists, and find the best passage of each.
// Sphinx's language_data.js provides Stemmer and stopwords.

const FORMULA = "\ufffc";
const WORD = /\d+(?:\.\d+)+|[\p{L}\p{N}]+(?:['’]s\b)?/gu; // "9.1" is one word
const BEFORE_MESSAGE = /^.*\w(?:Error|Warning):(?=\s*\S)/; // in what Python printed
const ASKING = ["an", "can", "do", "does", "how", "i", "my", "should", "what", "why"];
const SKIPPED = new Set([...stopwords, ...ASKING]);
const stemmer = new Stemmer();

/** Drop what people type in several ways: case, accents, 's, and -ize for -ise. */
const fold = (text) =>
  text
    .toLowerCase()
    .normalize("NFKD")
    .replace(/\p{M}|['’]s\b/gu, "")
    .replace(/([iy])z/g, "$1s");
const words = (text) => (fold(text).match(WORD) ?? []).filter((w) => !SKIPPED.has(w));
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const highest = (items, value) => items.reduce((a, b) => (value(b) > value(a) ? b : a));

const PASSAGES = SECTIONS.flatMap((section) =>
  section.passages.map((passage, k) => {
    const runs = [passage.text, ...passage.names].map(words);
    return { ...passage, section, isHeading: k === 0, runs, all: new Set(runs.flat()) };
  }),
);
const VOCABULARY = [...new Set(PASSAGES.flatMap((passage) => [...passage.all]))];

// Matching

/** List a word's forms in the book, such as "filters" and "filtered" for "filter". */
function formsOf(typed) {
  const stem = stemmer.stemWord(typed);
  const start = stem.slice(0, -1);
  return VOCABULARY.filter((w) => w.startsWith(start) && stemmer.stemWord(w) === stem);
}

/** List the words that begin with a word, unless it is a number or a letter. */
const completionsOf = (typed) =>
  /^\d|^.$/.test(typed) ? [] : VOCABULARY.filter((word) => word.startsWith(typed));

/** Return a typed word's forms, the passages that hold one, and its weight.
 * A rare word weighs more. A count, as in "18000 rows", says little however rare. */
function keyOf(typed, withCompletions) {
  const forms = formsOf(typed);
  if (withCompletions || !forms.length) forms.push(...completionsOf(typed));
  const holders = new Set(PASSAGES.filter((p) => forms.some((form) => p.all.has(form))));
  const rarity = /^\d+$/.test(typed) ? 1 : Math.log(PASSAGES.length / holders.size);
  return { forms: new Set(forms), holders, weight: holders.size && rarity };
}

const weigh = (keys) => sum(keys.map((key) => key.weight));

/** Find the weightiest stretch of the keys that a run of words has in the same order. */
function sharedPhrase(keys, run) {
  let best = { start: 0, length: 0, weight: 0 };
  for (let first = 0; first < keys.length; first++)
    for (let start = 0; start < run.length; start++) {
      let [length, weight] = [0, 0];
      while (keys[first + length]?.forms.has(run[start + length]))
        weight += keys[first + length++].weight;
      if (weight > best.weight) best = { start, length, weight };
    }
  return best;
}

// Ranking

/** From the best: a glossary term, a heading, another name, a phrase, scattered words. */
function score(passage, keys) {
  const total = weigh(keys);
  const likeness = (name) => {
    const { length, weight } = sharedPhrase(keys, name);
    return length && (weight / total) * Math.sqrt(length / name.length);
  };
  const best = (names) => Math.max(0, ...names.map(words).map(likeness));
  const held = weigh(keys.filter((key) => key.holders.has(passage))) / total;
  const inOrder = Math.max(...passage.runs.map((run) => sharedPhrase(keys, run).weight));
  const named = (passage.isHeading ? 3 : 2) * best(passage.names);
  const taught = 3 * best(passage.terms) ** 3; // part of a term counts for little
  const scattered = held / (1 + passage.all.size / 100); // a long one holds much by chance
  return { passage, keys, held, value: scattered + inOrder / total + named + taught };
}

/** Sort results. A page's further ones count for less, so that it cannot fill the top. */
function varied(results) {
  const bestFirst = (a, b) => b.value - a.value;
  const seen = {};
  for (const result of results.sort(bestFirst)) {
    const { url } = result.passage.section;
    seen[url] = (seen[url] ?? 0) + 1;
    result.value /= Math.sqrt(seen[url]);
  }
  return results.sort(bestFirst);
}

/** Return each section's best passage, best first. More mentions decide a near tie.
 * If the first section has all the words, leave out those that do not. */
function rank(keys) {
  const bySection = new Map(SECTIONS.map((section) => [section, []]));
  for (const passage of PASSAGES)
    if (keys.some((key) => key.holders.has(passage)))
      bySection.get(passage.section).push(score(passage, keys));

  const results = [];
  for (const [section, scores] of bySection) {
    if (!scores.length) continue;
    const best = highest(scores, ({ value }) => value);
    const mentions = scores.filter(({ held }) => held === 1).length;
    const value = section.weight * (best.value + 0.2 * Math.log1p(mentions));
    const hasAll = keys.every((key) => scores.some((s) => key.holders.has(s.passage)));
    results.push({ ...best, value, hasAll });
  }
  const ranked = varied(results);
  return ranked[0]?.hasAll ? ranked.filter(({ hasAll }) => hasAll) : ranked;
}

/** List the sections that have the words whole, and then those that have longer ones. */
function search(query) {
  const typed = words(query.replace(BEFORE_MESSAGE, ""));
  const isLabel = typed.length === 2 && /^\d/.test(typed[1]); // "fig. 1.2" is cut short
  const results = [isLabel, true].flatMap((withCompletions) =>
    rank(typed.map((word) => keyOf(word, withCompletions))),
  );
  const sections = results.map((result) => result.passage.section);
  return results.filter((_, k) => sections.indexOf(sections[k]) === k);
}
