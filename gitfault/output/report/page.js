// Ties the controls to the list and the charts.

const FIRST_ROWS = 20;
const MORE_ROWS = 100;
const SLIDER_STEPS = 1000; // for all statements, so that a step is 0.1%

const byId = (id) => document.getElementById(id);
const say = (id, text) => (byId(id).textContent = text);
const headings = [...document.querySelectorAll("th[data-order]")];
const tiles = mapTiles();
const view = { budget: data.budget, share: data.share, query: "", tile: null, order: "rank", descending: false };
let listed = [];

function showBudget() {
  const within = everyMethod.slice(0, reach(view.budget));
  const { share } = view;
  const expected = within.reduce((sum, method) => sum + methods.expected[method], 0);
  say("budget-share", `${+(100 * share).toFixed(1)}%`);
  say("budget-statements", `${number(view.budget)} of ${counted(data.statements, "statement")}`);
  say("budget-methods", number(within.length));
  say("budget-files", `in ${counted(new Set(within.map((method) => classOf(method).path)).size, "file")}`);
  say("budget-expected", percent(Math.min(expected / data.expectedFaults, 1)));
  const isProven = data.backtest && !data.backtest.tooThin;
  say("budget-proven", isProven ? percent(foundInThePast(share)) : "–");
  say("budget-proof", isProven ? `where chance would take ${+(100 * share).toFixed(1)}%` : "the history is too thin to tell");
  byId("slider").ariaValueText = byId("budget-share").textContent;
  if (data.backtest) markBudget(share);
}

function foundInThePast(share) {
  const { shares, curves: [[, , found]] } = data.backtest;
  const next = Math.max(shares.findIndex((known) => known >= share), 1);
  const along = (share - shares[next - 1]) / (shares[next] - shares[next - 1]);
  return found[next - 1] + along * (found[next] - found[next - 1]);
}

/** A search or a package reaches beyond the budget: whoever asks for a method wants to see it, wherever it stands. */
function showList() {
  const fitting = reach(view.budget);
  const isNarrowed = view.query || view.tile;
  const matches = matcher(view.query);
  const inTile = (method) => !view.tile || view.tile.packageNumbers.has(classOf(method).packageNumber);
  const chosen = isNarrowed ? everyMethod.filter((method) => inTile(method) && matches(method)) : everyMethod.slice(0, fitting);
  const within = chosen.filter((method) => method < fitting).length;
  const found = `${counted(chosen.length, "method")}${view.query ? " found" : ""}${view.tile ? ` in ${view.tile.name}` : ""}`;
  say("shown", isNarrowed ? `${found}, ${number(within)} within the budget. Those beyond it are shaded.` : `${found} within the budget.`);
  say("everywhere", "Show all packages");
  byId("everywhere").hidden = !view.tile;
  for (const heading of headings) {
    heading.ariaSort = heading.dataset.order !== view.order ? null : view.descending ? "descending" : "ascending";
  }
  listed = sorted(chosen, view.order, view.descending);
  byId("methods").replaceChildren(byId("methods").tHead);
  showRows(FIRST_ROWS);
}

function showRows(count) {
  const fitting = reach(view.budget);
  byId("methods").append(...listed.splice(0, count).map((method) => methodRows(method, method < fitting)));
  say("more", listed.length > MORE_ROWS ? `Show ${MORE_ROWS} more of ${number(listed.length)}` : `Show the other ${listed.length}`);
  byId("more").hidden = !listed.length;
}

function change(changes) {
  Object.assign(view, changes);
  if ("budget" in changes) showBudget();
  showList();
}

async function showMap() {
  await drawTreemap(tiles, byId("area").value);
  if (view.tile) change({ tile: null });
}

const slider = byId("slider");
slider.max = Math.round(SLIDER_STEPS * data.widestShare);
slider.value = Math.round(SLIDER_STEPS * data.share);
slider.oninput = () =>
  change({ budget: Math.floor((slider.value * data.statements) / SLIDER_STEPS), share: slider.value / SLIDER_STEPS });
byId("search").oninput = (event) => change({ query: event.target.value.trim() });
byId("more").onclick = () => showRows(MORE_ROWS);
byId("area").onchange = byId("everywhere").onclick = showMap;
for (const heading of headings) {
  const { order } = heading.dataset;
  heading.onclick = () => change({ order, descending: order === view.order ? !view.descending : ORDERS[order].descending });
}

if (data.backtest) {
  drawCurves(data.backtest);
  drawCalibration(data.backtest.calibration);
}
change(view);
showMap().then(() => {
  // Plotly zooms into the tile that was clicked, or out of it if it was open. The list follows the map.
  byId("treemap").on("plotly_treemapclick", ({ nextLevel }) => {
    const tile = tiles.find(({ id }) => id === nextLevel);
    change({ tile: tile?.parent ? tile : null });
    if (!tile || tiles.some(({ parent }) => parent === tile)) return true;
    byId("list").scrollIntoView({ behavior: "smooth" });
    return false; // A package has nothing to zoom into.
  });
});
