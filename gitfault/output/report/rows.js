// The rows of the review list. The repository's text only ever becomes text nodes and attributes, never markup.

/** Children that are null or false are left out. */
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter((child) => child !== null && child !== false));
  return made;
}

const link = (url, className, ...children) => element(url ? "a" : "span", { className, ...(url && { href: url }) }, ...children);
const badge = (className, text) => element("span", { className: `badge ${className}` }, text);

/** Let a long name or path wrap between its parts. */
const breakable = (text) => text.split(/(?<=\/)|(?=\.[^:]*$)/).flatMap((piece) => [piece, element("wbr")]);

/** A row that spans all columns but the rank's. */
function wideRow(className, ...children) {
  return element("tr", { className }, element("td"), element("td", { colSpan: 4 }, ...children));
}

/** One tbody for each method: its figures, its reasons and path, and its details while it is open. */
function methodRows(method, { isWithinBudget, isOpen }) {
  const fixes = methods.fixes[method].length;
  const toggle = element(
    "button",
    { className: "toggle", id: `toggle-${method + 1}`, ariaExpanded: isOpen, title: "Show or hide the details" },
    fixes ? counted(fixes, "fix", "fixes") : "none",
  );
  const risk = element("span", {}, percent(methods.risk[method]));
  risk.style.setProperty("--risk", methods.risk[method]);
  const figures = element(
    "tr",
    { className: "figures" },
    element("td", { className: "rank" }, number(method + 1)),
    methodCell(method, isWithinBudget),
    element("td", { className: "risk" }, risk),
    element("td", { className: "statements" }, number(methods.statements[method])),
    element("td", { className: "fixes" }, toggle),
  );
  const rows = element("tbody", { className: isWithinBudget ? "" : "beyond" }, figures, contextRow(method));
  if (isOpen) rows.append(detailsRow(method));
  rows.dataset.rank = method + 1;
  return rows;
}

function methodCell(method, isWithinBudget) {
  return element(
    "td",
    { className: "method" },
    link(codeUrl(method), "name", ...breakable(nameOf(method))),
    element("span", { className: "parameters" }, element("wbr"), parametersOf(method)),
    Boolean(methods.reading[method]?.fault) && badge("suspected", "A model suspects a fault"),
    method in methods.unfixed && badge("unfixed", "Unfixed copy"),
    "uncommitted" in classOf(method) && badge("plain", "File has uncommitted changes"),
    !isWithinBudget && badge("plain", "Beyond the budget"),
  );
}

function contextRow(method) {
  return wideRow(
    "context",
    method in methods.reasons && element("p", { className: "why" }, methods.reasons[method].join("; ")),
    element("p", { className: "place" }, link(codeUrl(method), "", ...breakable(placeOf(method)))),
  );
}

function detailsRow(method) {
  const fixes = methods.fixes[method].map((fix) => element("li", {}, ...commitLine(data.fixes[fix])));
  const command = (label, name) => {
    const code = element("code", { className: "command" }, `git fault ${name} ${shellWord(placeOf(method))}`);
    return element("p", { className: "quiet" }, `${label}: `, code);
  };
  return wideRow(
    "details",
    method in methods.reading && readingBlock(method, methods.reading[method]),
    ...(methods.unfixed[method] ?? []).map((copy) => unfixedBlock(method, copy)),
    element("h3", {}, fixes.length ? "Past bug fixes, newest first" : "No bug fix has changed this method"),
    element("ul", { className: "commits" }, ...fixes),
    command("See all the reasons", "explain"),
    command("Mark it as reviewed", "reviewed"),
  );
}

/** Quote a path so that it stays one harmless word when the command is pasted into a shell. */
const shellWord = (text) => (/^\w[\w./:-]*$/.test(text) ? text : `'./${text.replaceAll("'", "'\\''")}'`);

function commitLine({ commit, date, subject }) {
  const id = element("code", {}, commit.slice(0, data.shortIdLength));
  return [link(commitUrl(commit), "", id), element("time", {}, date), element("span", { className: "subject" }, subject)];
}

const lineLink = (method, line) => link(codeUrl(method, line, line), "", `Line ${line}`);

function readingBlock(method, { rating, fault, line }) {
  const suspicion = fault && line ? [lineLink(method, line), `: ${fault}`] : [fault ?? "It named no fault."];
  return element(
    "div",
    { className: "finding suspected" },
    element("h3", {}, "A language model's opinion, which may be wrong"),
    element("p", {}, ...suspicion),
    element("p", { className: "quiet" }, `It rated the method ${rating} out of 100. Higher means that a bug fix is more likely.`),
  );
}

function unfixedBlock(method, { line, fixedMethod, fix }) {
  return element(
    "div",
    { className: "finding unfixed" },
    element("h3", {}, "A bug fix may have missed this copy"),
    element("p", {}, lineLink(method, line), ` is like the code that this commit fixed in ${fixedMethod}:`),
    element("ul", { className: "commits" }, element("li", {}, ...commitLine(fix))),
  );
}

function tooLongItem(method) {
  const size = counted(methods.statements[method], "statement");
  const figures = `: Risk ${percent(methods.risk[method])}, ${size}, rank ${number(method + 1)}`;
  return element("li", {}, link(codeUrl(method), "name", ...breakable(nameOf(method))), figures);
}
