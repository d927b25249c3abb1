// What the reader has chosen, and the list that follows from it.
// The address holds the view, so that a link, a reload and the Back button all bring the same one.

const FIRST_ROWS = 25;
const START_BUDGET = Number((100 * data.budget.share).toPrecision(6));

const ORDERS = {
  rank: { key: (method) => method, descending: false },
  name: { key: (method) => nameOf(method).toLowerCase(), descending: false },
  risk: { key: (method) => methods.risk[method], descending: true },
  statements: { key: (method) => methods.statements[method], descending: true },
  fixes: { key: (method) => methods.fixes[method].length, descending: true },
};

const DEFAULT_VIEW = {
  budget: START_BUDGET, // in percent of all statements
  search: "",
  part: "", // the key of a module or a package
  area: "expected",
  order: "rank",
  reversed: false,
  rows: FIRST_ROWS,
  open: [], // the ranks of the open rows
};

/** The parts of the project that the list can be narrowed to: modules, each with its packages. */
const modules = [...Map.groupBy(data.packages, (found) => found.module)].map(([folder, packages]) => ({
  key: `${folder}/`,
  name: folder === "." ? "(top folder)" : folder,
  packages: packages.map(({ name }) => ({ key: `${folder}:${name}`, name: name || "(default package)" })),
}));
const parts = new Map(modules.flatMap((module) => [module, ...module.packages]).map((part) => [part.key, part]));
for (const part of parts.values()) part.methods = [];
for (const method of everyMethod) {
  const { module, name } = packageOf(method);
  for (const key of [`${module}/`, `${module}:${name}`]) parts.get(key).methods.push(method);
}

/** Anyone can edit an address, so a value that makes no sense gives way to the default. */
function viewInAddress() {
  const values = new URLSearchParams(location.hash.slice(1));
  const read = (name, convert, isValid) => {
    const value = values.get(name) && convert(values.get(name));
    return values.get(name) && isValid(value) ? value : DEFAULT_VIEW[name];
  };
  return {
    budget: read("budget", parseFloat, (budget) => budget >= 0 && budget <= 100),
    search: values.get("search") ?? "",
    part: read("part", String, (key) => parts.has(key)),
    area: read("area", String, (area) => area === "statements"),
    order: read("order", String, (order) => Object.hasOwn(ORDERS, order)),
    reversed: values.get("reversed") === "true",
    rows: read("rows", Number, (rows) => Number.isInteger(rows) && rows > 0),
    open: read("open", (ranks) => ranks.split(",").map(Number), (ranks) => ranks.every(Number.isInteger)),
  };
}

let addressTimer;

function writeAddress(view, isNewStep) {
  const chosen = Object.entries(view).filter(([name, value]) => String(value) !== String(DEFAULT_VIEW[name]));
  const address = new URL(`#${new URLSearchParams(chosen)}`, location.href);
  clearTimeout(addressTimer);
  if (location.hash === address.hash) return;
  // Browsers refuse a flood of changes, as from a key that is held down. Some throw, and some do nothing.
  addressTimer = setTimeout(writeAddress, 1000, view, isNewStep);
  try {
    history[isNewStep ? "pushState" : "replaceState"](null, "", address);
  } catch (error) {
    if (error.name !== "SecurityError") throw error;
  }
  if (location.hash === address.hash) clearTimeout(addressTimer);
}

function statementsIn(budget) {
  if (budget === START_BUDGET) return data.budget.statements; // It may have been given as a count.
  return Math.floor((Math.round(budget * 1e4) * data.statements) / 1e6); // Whole numbers multiply exactly.
}

const isDescending = (view) => ORDERS[view.order].descending !== view.reversed;

/** Return the methods that a view lists, in its order, and what the rows need to know about them. */
function listOf(view) {
  const fitting = countWithin(statementsIn(view.budget));
  const query = view.search.trim();
  const match = query ? matcher(query) : () => Match.NAME;
  // A search or a package reaches beyond the budget: whoever asks for a method wants to see it, whatever its rank.
  const isNarrowed = Boolean(query || view.part);
  const candidates = isNarrowed ? (parts.get(view.part)?.methods ?? everyMethod) : firstMethods(fitting);
  const { key } = ORDERS[view.order];
  const sign = isDescending(view) ? -1 : 1;
  const entries = candidates
    .map((method) => ({ method, match: match(method) }))
    .filter((entry) => entry.match !== Match.NONE);
  for (const entry of entries) {
    entry.key = key(entry.method);
    // A chosen order must hold across all the name matches.
    if (view.order !== "rank") entry.match = Math.max(entry.match, Match.NAME);
  }
  entries.sort((a, b) => a.match - b.match || (a.key < b.key ? -sign : a.key > b.key ? sign : 0));
  return {
    methods: entries.map((entry) => entry.method),
    nameMatches: entries.filter((entry) => entry.match !== Match.ELSEWHERE).length,
    fitting,
    isNarrowed,
  };
}

/** The list is never empty, and a very small project is listed whole. */
function firstMethods(fitting) {
  return everyMethod.slice(0, fitting && everyMethod.length > FIRST_ROWS ? fitting : FIRST_ROWS);
}
