// The data, and questions about it. A method is its position in rank order, and an index into each column.
"use strict";

const data = JSON.parse(document.getElementById("data").textContent);
const methods = data.methods;
const everyMethod = methods.class.map((_, method) => method);

const classOf = (method) => data.classes[methods.class[method]];
const packageOf = (method) => data.packages[classOf(method).package];
const placeOf = (method) => `${classOf(method).path}:${methods.line[method]}`;
const signatureOf = (method) => data.signatures[methods.signature[method]];
const nameOf = (method) => classOf(method).name + signatureOf(method).split("(", 1)[0]; // Cart.total or Cart::new
const parametersOf = (method) => signatureOf(method).replace(/^[^(]*/, "");

const sumOf = (column, chosen) => chosen.reduce((sum, method) => sum + column[method], 0);

/** Count the methods that fit, from the top. None is skipped for a smaller one, as in `git fault rank`. */
function countWithin(statements) {
  const firstBeyond = methods.budgetNeeded.findIndex((needed) => needed > statements);
  return firstBeyond < 0 ? everyMethod.length : firstBeyond;
}

const RISKIEST_CONSIDERED = 5;
const MOST_TOO_LONG = 3;
const byRisk = everyMethod.toSorted((a, b) => methods.risk[b] - methods.risk[a]);

/** Find the riskiest methods that the budget leaves out, by the rule of `git fault rank`. */
function tooLongFor(fitting) {
  const usualRisk = methods.risk[byRisk.filter((method) => method < fitting).at(-1 - Math.floor(fitting / 2))] ?? 0;
  const isTooLong = (method) => method >= fitting && methods.risk[method] > usualRisk;
  return byRisk.slice(0, RISKIEST_CONSIDERED).filter(isTooLong).slice(0, MOST_TOO_LONG);
}

// Searching

/** How well a method matches a search. The best comes first. */
const Match = { WHOLE_NAME: 0, NAME: 1, ELSEWHERE: 2, NONE: 3 };

/** Cart::new, Cart#new, Cart.<init> and Cart.new are one name, and so are Outer$Inner and Outer.Inner. */
const normalised = (text) => text.toLowerCase().replace(/::|[#$]/g, ".").replace("<init>", "new");

function searchTextsOf(method) {
  const spellings = [nameOf(method)];
  if (nameOf(method).endsWith("::new")) spellings.push(nameOf(method).replace(/([^.]*)::new$/, "$1.$1"));
  const names = spellings.map(normalised);
  const qualified = spellings.map((name) => `${packageOf(method).name}.${name}${parametersOf(method)}`);
  return { names: `.${names.join(". .")}.`, everything: normalised(`${qualified.join(" ")} ${placeOf(method)}`) };
}

let searchTexts; // They are made at the first search, so that the page opens quickly.

/** Return a function that gives each method's `Match`. Every word of the query must be found. */
function matcher(query) {
  const words = normalised(query).split(/\s+/);
  const nameWords = words.map((word) => word.split("(", 1)[0]);
  const wholeNames = nameWords.map((word) => `.${word}.`);
  searchTexts ??= everyMethod.map(searchTextsOf);
  return (method) => {
    const { names, everything } = searchTexts[method];
    if (!words.every((word) => everything.includes(word))) return Match.NONE;
    if (wholeNames.every((word) => names.includes(word))) return Match.WHOLE_NAME;
    return nameWords.some((word) => names.includes(word)) ? Match.NAME : Match.ELSEWHERE;
  };
}

// Links to the hosting site. Each is null if the site is unknown, or does not have that code.

const siteUrl = (pattern, values) => data.site.url + pattern.replace(/\{(\w+)\}/g, (_, name) => values[name]);
const commitUrl = (commit) => data.site && siteUrl(data.site.commit, { commit });

function fileUrl(method, lines = "", lineNumbers = {}) {
  const { path, urlPath, uncommitted } = classOf(method);
  if (!data.site || uncommitted === "new") return null;
  const pattern = data.site.file + (uncommitted ? "" : lines); // Uncommitted changes have moved the lines.
  return siteUrl(pattern, { commit: data.commit, path: urlPath ?? path, ...lineNumbers });
}

function codeUrl(method, first = methods.line[method], last = methods.endLine[method]) {
  return data.site && fileUrl(method, data.site.lines, { first, last });
}

// Numbers in words

function percent(share) {
  if (share > 0 && share < 0.005) return "<1%";
  return share >= 0.995 && share < 1 ? ">99%" : `${Math.round(100 * share)}%`;
}

const number = new Intl.NumberFormat("en").format;
const counted = (count, one, many = `${one}s`) => `${number(count)} ${count === 1 ? one : many}`;
