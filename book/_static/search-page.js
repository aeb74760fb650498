// Show what search.js finds: a link and a snippet for each section.

const MOST_SHOWN = 40;
const FEWEST_WORDS = 8; // of a snippet
const EXCERPT_PARTS = 72; // words and the gaps between them

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Quote from the sentence of the best match, with matches marked and formulas as TeX. */
function excerpt(passage, keys) {
  const formulas = passage.formulas.values();
  const parts = passage.text.split(new RegExp(`(${FORMULA}|${WORD.source})`, "u"));
  const pieces = parts.map((part) => {
    if (part === FORMULA)
      return element("span", { className: "math" }, `\\(${formulas.next().value}\\)`);
    const matches = words(part).some((word) => keys.some((key) => key.forms.has(word)));
    return matches ? element("mark", {}, part) : part;
  });

  const places = parts.flatMap((part, k) => words(part).map(() => k));
  const phrase = sharedPhrase(keys, parts.flatMap(words));
  const match = phrase.length && places[phrase.start];
  const sentence = 1 + parts.slice(0, match).findLastIndex((part) => /[.?]\s$/.test(part));
  const lead = Math.max(sentence, match - EXCERPT_PARTS / 3);
  const start = Math.max(0, Math.min(lead, parts.length - EXCERPT_PARTS));
  const end = start + EXCERPT_PARTS;
  const ellipsis = (cut) => (cut ? "…" : "");
  return [ellipsis(start), ...pieces.slice(start, end), ellipsis(end < parts.length)];
}

/** List a name that was matched where the text was not, such as a synonym. */
function unseenName(passage, keys) {
  const match = (text) => sharedPhrase(keys, words(text)).weight;
  const text = highest([passage.text, ...passage.names], match);
  return text === passage.text || passage.isHeading ? [] : [{ text, formulas: [] }];
}

/** A heading, a formula or a name says too little, so add the prose next to it. */
function snippet(passage, keys) {
  const page = PASSAGES.filter((other) => other.section.url === passage.section.url);
  const at = page.indexOf(passage);
  const neighbours = [...page.slice(at + 1), ...page.slice(0, at).reverse()];
  const shown = new Set(passage.isHeading ? [] : [passage]);
  const length = ({ text }) => text.match(/\p{L}{2,}/gu)?.length ?? 0;
  for (const other of neighbours.filter((other) => !other.isHeading && !other.isCode)) {
    if (sum([...shown].map(length)) >= FEWEST_WORDS) break;
    shown.add(other);
  }
  const lines = [...unseenName(passage, keys), ...page.filter((p) => shown.has(p))];
  const broken = lines.flatMap((line) => [element("br"), ...excerpt(line, keys)]);
  return element("p", {}, ...broken.slice(1));
}

function entry({ passage, keys }) {
  const { page, heading, url } = passage.section;
  const title = [...new Set([page, heading])].join(" › ");
  const link = element("a", { href: `${url}#${passage.anchor}` }, title);
  return element("li", {}, link, snippet(passage, keys));
}

function show(query) {
  const results = search(query);
  const list = document.getElementById("search-results");
  list.append(...results.slice(0, MOST_SHOWN).map(entry));
  const partly = results.length && !results[0].hasAll ? " only some of the words" : "";
  document.getElementById("search-status").textContent =
    `Sections that match${partly}: ${results.length || "none"}.` +
    (results.length > MOST_SHOWN ? ` Here are the best ${MOST_SHOWN}.` : "");
}

const field = document.querySelector(".bd-search-container input");
field.value = new URLSearchParams(location.search).get("q") ?? "";
if (field.value) show(field.value);
else field.focus();
