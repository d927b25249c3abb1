// Shows the view, and changes it when a control is used. Every control is set from the view, so none can disagree.

const MORE_ROWS = 100;
const MOST_ROWS_AT_ONCE = 2000; // "Show all" is offered up to this count.
// The slider's steps are finest where most reviews end.
const range = (from, to, step) => Array.from({ length: (to - from) / step }, (_, index) => from + (index + 1) * step);
const SLIDER_BUDGETS = [...range(0, 10, 0.5), ...range(10, 30, 1), ...range(30, 100, 5)];

const byId = (id) => document.getElementById(id);
const headings = [...document.querySelectorAll("th[data-order]")];
const tileButtons = () => [...byId("tiles").querySelectorAll("button")];

let view = viewInAddress();
let list;
let lastControl = null;
let isPrinting = false;

/** Changes by one control in a row, such as the letters of a search, are one step for the Back button. */
function change(changes) {
  const [control] = Object.keys(changes);
  const isNewStep = control !== lastControl && !["open", "rows"].includes(control);
  view = { ...view, ...changes };
  lastControl = isNewStep ? control : lastControl;
  writeAddress(view, isNewStep);
  show();
}

function show() {
  list = listOf(view);
  showBudget();
  showList();
  showMap();
}

function showBudget() {
  const within = everyMethod.slice(0, list.fitting);
  const budget = `${Number(view.budget.toFixed(2))}%`;
  const strong = (id, text) => element("strong", { id }, text);
  const expected = percent(Math.min(sumOf(methods.expected, within) / data.expectedFaults, 1));
  const promise = [
    "The top ",
    strong("budget-methods", counted(within.length, "method")),
    ` ${within.length === 1 ? "is" : "are"} likely to hold `,
    strong("budget-expected", expected),
    " of next year's bug fixes.",
  ];
  const nothing = everyMethod.length ? `No method fits in ${budget} of the code.` : "Every method has been reviewed.";
  byId("promise").replaceChildren(...(within.length ? promise : [nothing]));
  const statements = Math.min(statementsIn(view.budget), data.statements);
  byId("budget-statements").textContent = `${number(statements)} of ${counted(data.statements, "statement")}`;

  byId("slider").value = SLIDER_BUDGETS.findIndex((step) => step >= view.budget);
  byId("slider").ariaValueText = budget;
  if (byId("percent").valueAsNumber !== view.budget) byId("percent").value = view.budget;
  if (byId("budget-band")) byId("budget-band").style.width = budget;
  if (data.foundInThePast) {
    byId("budget-proven").textContent = `At past releases, a budget of ${budget} found ${percent(foundInThePast())}.`;
  }
}

function foundInThePast() {
  const { shares, found } = data.foundInThePast;
  const share = view.budget / 100;
  const next = Math.max(shares.findIndex((known) => known >= share), 1);
  const along = (share - shares[next - 1]) / (shares[next] - shares[next - 1]);
  return found[next - 1] + along * (found[next] - found[next - 1]);
}

function showList() {
  if (byId("search").value !== view.search) byId("search").value = view.search;
  byId("part").value = view.part;
  byId("part").classList.toggle("chosen", Boolean(view.part));
  byId("shown").textContent = descriptionOfList();
  byId("copy").disabled = byId("csv").disabled = !list.methods.length;
  for (const heading of headings) {
    heading.ariaSort = heading.dataset.order === view.order ? (isDescending(view) ? "descending" : "ascending") : null;
  }
  showRows();

  const hidden = list.methods.length - view.rows;
  byId("more").textContent = `Show ${MORE_ROWS} more`;
  byId("more").hidden = hidden <= MORE_ROWS;
  byId("all").textContent = `Show all ${number(list.methods.length)}`;
  byId("all").hidden = hidden <= 0 || hidden > MOST_ROWS_AT_ONCE;

  const tooLong = list.isNarrowed || list.methods.length > list.fitting ? [] : tooLongFor(list.fitting);
  byId("too-long").hidden = !tooLong.length;
  byId("too-long").querySelector("ul").replaceChildren(...tooLong.map(tooLongItem));
}

function descriptionOfList() {
  const count = list.methods.length;
  const within = list.methods.filter((method) => method < list.fitting).length;
  if (!list.isNarrowed && within === count) return `${counted(count, "method")} within the budget.`;
  const byName = list.nameMatches && list.nameMatches < count ? ` (${number(list.nameMatches)} by name)` : "";
  const search = view.search.trim() && ` found for “${view.search.trim()}”${byName}`;
  const place = view.part && ` in ${parts.get(view.part).name}`;
  return `${counted(count, "method")}${search}${place}${count ? `, ${number(within)} within the budget` : ""}.`;
}

/** Only the rows on show become elements, and a row that has not changed stays where it is. So long lists are quick. */
function showRows() {
  const table = byId("methods");
  const open = new Set(view.open);
  const existing = new Map([...table.tBodies].map((body) => [body.dataset.state, body]));
  const bodies = list.methods.slice(0, isPrinting ? undefined : view.rows).map((method) => {
    const options = { isWithinBudget: method < list.fitting, isOpen: open.has(method + 1) };
    const state = JSON.stringify([method, options]);
    const body = existing.get(state) ?? methodRows(method, options);
    body.dataset.state = state;
    return body;
  });
  if (list.nameMatches && list.nameMatches < bodies.length) {
    const divider = wideRow("divider", "Matches in the path, the package or the parameters");
    bodies.splice(list.nameMatches, 0, element("tbody", {}, divider));
  }

  const focused = document.activeElement.id;
  const wanted = new Set(bodies);
  for (const body of existing.values()) if (!wanted.has(body)) body.remove();
  let previous = table.tHead;
  for (const body of bodies) {
    if (previous.nextElementSibling !== body) previous.after(body);
    previous = body;
  }
  if (focused.startsWith("toggle-")) byId(focused)?.focus({ preventScroll: true });
}

function showMap() {
  const map = byId("tiles");
  byId("area").value = view.area;
  if (map.dataset.area !== view.area) map.replaceChildren(...mapTiles(view.area));
  map.dataset.area = view.area;
  const buttons = tileButtons();
  const tabStop = buttons.find((button) => button.value === view.part) ?? buttons[0];
  for (const button of buttons) {
    button.ariaPressed = button.value === view.part;
    button.tabIndex = button === tabStop ? 0 : -1;
  }
  for (const frame of map.querySelectorAll(".frame")) frame.classList.toggle("chosen", frame.dataset.part === view.part);
  showTileCaption(view.part);
}

function showTileCaption(key) {
  const hint = "Choose a package to list its methods. The percentages are shares of the bug fixes expected next year.";
  const toList = key === view.part && element("a", { href: "#list", className: "to-list" }, "See its methods");
  byId("tile-caption").replaceChildren(key ? element("span", {}, descriptionOf(parts.get(key)), " ", toList) : hint);
}

function partOptions() {
  const option = (part, label = part.name) => element("option", { value: part.key }, label);
  const byName = (a, b) => a.name.localeCompare(b.name, "en");
  const packageOptions = (module) => module.packages.toSorted(byName).map((part) => option(part));
  const group = (module) =>
    element("optgroup", { label: module.name }, option(module, `All of ${module.name}`), ...packageOptions(module));
  const options = modules.length === 1 ? packageOptions(modules[0]) : modules.toSorted(byName).map(group);
  return [option({ key: "" }, "All packages"), ...options];
}

function showMoreRows(rows) {
  const firstNew = list.methods[view.rows];
  change({ rows });
  byId(`toggle-${firstNew + 1}`).focus({ preventScroll: true }); // The button that had the focus may be gone.
}

function setPrinting(printing) {
  isPrinting = printing;
  showRows();
}

// The controls

byId("slider").max = SLIDER_BUDGETS.length - 1;
byId("slider").oninput = ({ target }) => change({ budget: SLIDER_BUDGETS[target.value] });
byId("percent").oninput = ({ target }) => {
  if (target.value && target.validity.valid) change({ budget: target.valueAsNumber });
};
byId("percent").onblur = showBudget;
byId("search").oninput = ({ target }) => change({ search: target.value, rows: FIRST_ROWS });
byId("part").append(...partOptions());
byId("part").onchange = ({ target }) => change({ part: target.value, rows: FIRST_ROWS });
byId("area").onchange = ({ target }) => change({ area: target.value });
byId("more").onclick = () => showMoreRows(view.rows + MORE_ROWS);
byId("all").onclick = () => showMoreRows(list.methods.length);
byId("csv").onclick = () => download(`${data.name}-review.csv`, csvOf(list));
byId("copy").onclick = ({ target }) => {
  target.textContent = copyToClipboard(checklistOf(list)) ? "Copied" : "Not copied";
  setTimeout(() => (target.textContent = "Copy"), 1500);
};
for (const heading of headings) {
  const { order } = heading.dataset;
  heading.onclick = () => change({ order, reversed: order === view.order && !view.reversed });
}

byId("methods").onclick = ({ target }) => {
  const figures = target.closest(".figures, .context");
  const isSelectingText = !target.closest("button") && !getSelection().isCollapsed;
  if (!figures || target.closest("a") || isSelectingText) return;
  const rank = Number(figures.parentElement.dataset.rank);
  change({ open: view.open.includes(rank) ? view.open.filter((other) => other !== rank) : [...view.open, rank] });
};

byId("tiles").onclick = ({ target }) => {
  const key = target.closest("button")?.value;
  if (!key) return;
  change({ part: key === view.part ? "" : key, rows: FIRST_ROWS });
  // Beside the list, the map stays in sight, and the list should be seen from its start.
  const isBesideList = getComputedStyle(byId("map")).position === "sticky";
  if (isBesideList && byId("list").getBoundingClientRect().top < 0) byId("list").scrollIntoView();
};
byId("tiles").onkeydown = (event) => {
  const next = !event.altKey && !event.metaKey && tileAfterKey(event.key, tileButtons(), event.target);
  if (!next) return;
  event.preventDefault();
  [event.target.tabIndex, next.tabIndex] = [-1, 0];
  next.focus();
};
for (const type of ["focusin", "mouseover"]) {
  byId("tiles").addEventListener(type, ({ target }) => showTileCaption(target.closest("button")?.value ?? view.part));
}
byId("tiles").onmouseleave = () => showTileCaption(view.part);

// A link to a section must leave the address alone, since that holds the view.
document.addEventListener("click", (event) => {
  const section = event.target.closest("a[href^='#']")?.hash.slice(1);
  if (!section) return;
  event.preventDefault();
  byId(section).scrollIntoView();
  byId(section).focus({ preventScroll: true });
});

addEventListener("popstate", () => {
  clearTimeout(addressTimer);
  [view, lastControl] = [viewInAddress(), null];
  show();
});
addEventListener("beforeprint", () => setPrinting(true));
addEventListener("afterprint", () => setPrinting(false));
matchMedia("print").onchange = ({ matches }) => setPrinting(matches);

show();
