// The data, and questions about it. A method is its position in rank order, and an index into each column.
"use strict";

const data = JSON.parse(document.getElementById("data").textContent);
const methods = data.methods;
const everyMethod = methods.class.map((_, method) => method);
const classes = data.classes.map(([path, name, packageNumber]) => ({ path, name, packageNumber }));
const packages = data.packages.map(([module, name]) => ({ module, name: name || "(default package)" }));

const classOf = (method) => classes[methods.class[method]];
const signatureOf = (method) => data.signatures[methods.signature[method]];
const nameOf = (method) => `${classOf(method).name}.${signatureOf(method)}`;
const placeOf = (method) => `${classOf(method).path}:${methods.line[method]}`;

/** Count the methods that fit, from the top. None is skipped for a smaller one, as in `git fault rank`. */
function reach(statements) {
  let read = 0;
  const firstBeyond = methods.statements.findIndex((size) => (read += size) > statements);
  return firstBeyond < 0 ? everyMethod.length : firstBeyond;
}

let searchTexts;
/** Return a test of whether a method's name, package or path holds every word. */
function matcher(query) {
  const words = query.toLowerCase().replaceAll("#", ".").split(/\s+/).filter(Boolean);
  if (!words.length) return () => true;
  searchTexts ??= everyMethod.map((method) =>
    `${packages[classOf(method).packageNumber].name}.${nameOf(method)} ${placeOf(method)}`.toLowerCase(),
  );
  return (method) => words.every((word) => searchTexts[method].includes(word));
}

function percent(share) {
  if (share > 0 && share < 0.005) return "<1%";
  return share >= 0.995 && share < 1 ? ">99%" : `${Math.round(100 * share)}%`;
}

const number = (count) => count.toLocaleString("en");
const counted = (count, one, many = `${one}s`) => `${number(count)} ${count === 1 ? one : many}`;
