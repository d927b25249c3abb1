// The treemap and the backtest's charts, drawn by Plotly.

const COLOURS = { gitfault: "#1f5fbf", churn: "#d9822b", hotspots: "#3d9970", size: "#8e6bbf", chance: "#8b95a3" };
const GRID = "#e9ecf0";
const LAYOUT = {
  font: { family: getComputedStyle(document.body).fontFamily, size: 13, color: "#1c2430" },
  margin: { l: 56, r: 12, t: 12, b: 48 },
  dragmode: false,
};
const CONFIG = { displayModeBar: false, responsive: true };
const FEWEST_IN_A_BAND = 20; // The interval of fewer methods would dwarf the rest of the chart.
const HEAT_DOUBLINGS = 2; // The colours run from a quarter of the project's average to four times it.
const HEAT = [[0, "#e8eef4"], [0.4, "#f7f1e1"], [0.6, "#f8cf9a"], [0.8, "#e5764a"], [1, "#a01c1c"]];

/** Plotly reads tags and links in its labels. */
const asLabel = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

/** Return the map's tiles: the project, its modules if there are several, and their packages. */
function mapTiles() {
  const tiles = [];
  const add = (label, name, parent) => {
    tiles.push({ id: `tile${tiles.length}`, label, name, parent, packageNumbers: new Set(), expected: 0, statements: 0 });
    return tiles.at(-1);
  };
  const root = add(data.name, data.name);
  const modules = Map.groupBy(packages.keys(), (packageNumber) => packages[packageNumber].module);
  const tileOfPackage = [];
  for (const [module, members] of modules) {
    const parent = modules.size > 1 ? add(module === "." ? "(top folder)" : module, module, root) : root;
    const shared = sharedParts(members.map((packageNumber) => packages[packageNumber].name));
    for (const packageNumber of members) {
      const { name } = packages[packageNumber];
      tileOfPackage[packageNumber] = add(name.split(".").slice(shared).join(".") || name, name, parent);
    }
  }
  for (const method of everyMethod) {
    const { packageNumber } = classOf(method);
    for (let tile = tileOfPackage[packageNumber]; tile; tile = tile.parent) {
      tile.packageNumbers.add(packageNumber);
      tile.expected += methods.expected[method];
      tile.statements += methods.statements[method];
    }
  }
  return tiles;
}

/** Count the leading parts, such as org.example, that these packages have in common and a label can spare. */
function sharedParts(names) {
  const [first, ...others] = names.map((name) => name.split("."));
  const differing = first.findIndex((part, index) => others.some((parts) => parts[index] !== part));
  return differing < 0 ? first.length - 1 : differing;
}

function drawTreemap(tiles, area) {
  const heat = (tile) => tile.expected / tile.statements / (data.expectedFaults / data.statements);
  const share = (tile) => asLabel(percent(tile.expected / data.expectedFaults));
  const parents = new Set(tiles.map((tile) => tile.parent));
  const trace = {
    type: "treemap",
    ids: tiles.map((tile) => tile.id),
    parents: tiles.map((tile) => tile.parent?.id ?? ""),
    // A label that does not fit is hidden, so a package's is broken at its dots.
    labels: tiles.map((tile) => asLabel(tile.label).replaceAll(".", parents.has(tile) ? "." : ".<br>")),
    values: tiles.map((tile) => (parents.has(tile) ? 0 : tile[area])),
    text: tiles.map(share),
    hovertext: tiles.map(
      (tile) =>
        `<b>${asLabel(tile.name)}</b><br>${share(tile)} of the expected faults in ${counted(tile.statements, "statement")}` +
        `<br>${heat(tile).toFixed(1)}× the average for each statement`,
    ),
    hoverinfo: "text",
    hoverlabel: { bgcolor: "white", bordercolor: "#8b95a3", font: { color: LAYOUT.font.color }, align: "left" },
    pathbar: { thickness: 22 },
    tiling: { pad: 2 },
    marker: {
      colors: tiles.map((tile) => Math.log2(heat(tile))),
      colorscale: HEAT,
      cmin: -HEAT_DOUBLINGS,
      cmax: HEAT_DOUBLINGS,
      line: { color: "white", width: 1 },
      pad: { t: 22, l: 3, r: 3, b: 3 },
      showscale: true,
      colorbar: { tickvals: [-2, -1, 0, 1, 2], ticktext: ["¼×", "½×", "average", "2×", "4×"], thickness: 10, outlinewidth: 0, len: 0.6 },
    },
  };
  const layout = { ...LAYOUT, margin: { l: 0, r: 0, t: 24, b: 0 }, uniformtext: { minsize: 11, mode: "hide" } };
  return Plotly.react("treemap", [trace], layout, CONFIG);
}

const shareAxis = (text, more) => ({ title: { text }, tickformat: ".0%", gridcolor: GRID, zeroline: false, fixedrange: true, ...more });

function drawCurves({ shares, curves }) {
  const traces = curves.map(([rule, name, found]) => ({
    name,
    x: shares,
    y: found,
    mode: "lines",
    line: { color: COLOURS[rule], width: rule === "gitfault" ? 3.5 : 1.8, dash: rule === "chance" ? "dot" : "solid" },
    hovertemplate: "%{y:.0%}",
  }));
  const layout = {
    ...LAYOUT,
    xaxis: shareAxis("Statements read", { range: [0, 1.02], hoverformat: ".1%" }),
    yaxis: shareAxis("Faults found", { range: [0, 1.02] }),
    legend: { x: 0.98, y: 0.04, xanchor: "right", yanchor: "bottom" },
    hovermode: "x unified",
  };
  return Plotly.newPlot("curves", traces, layout, CONFIG);
}

function markBudget(share) {
  const shade = { type: "rect", x0: 0, x1: share, y0: 0, y1: 1, yref: "paper", fillcolor: "#1f5fbf22", line: { width: 0 } };
  const label = { x: share, y: 0.97, yref: "paper", xanchor: "left", text: "← budget", showarrow: false };
  return Plotly.relayout("curves", { shapes: [shade], annotations: [label] });
}

function drawCalibration(allBands) {
  const bands = allBands.filter(([, count], index) => count >= FEWEST_IN_A_BAND || !index);
  const x = bands.map(([band, count]) => `${band}<br>${number(count)}`);
  const expected = { name: "Expected", type: "bar", x, y: bands.map((band) => band[2]), marker: { color: "#c5ccd6" } };
  const observed = {
    name: "Fixed within a year",
    type: "bar",
    x,
    y: bands.map((band) => band[3]),
    marker: { color: COLOURS.gitfault },
    error_y: {
      array: bands.map(([, , , rate, , high]) => high - rate),
      arrayminus: bands.map(([, , , rate, low]) => rate - low),
      color: LAYOUT.font.color,
      thickness: 1,
    },
  };
  const layout = {
    ...LAYOUT,
    xaxis: { title: { text: "Risk, and the methods that were given it" }, type: "category", fixedrange: true, automargin: true },
    yaxis: shareAxis("Share of the methods", { hoverformat: ".1%", rangemode: "tozero" }),
    legend: { x: 0.02, y: 0.98 },
    hovermode: "x unified",
  };
  return Plotly.newPlot("calibration", [expected, observed], layout, CONFIG);
}
