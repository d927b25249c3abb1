// The map: a treemap of the packages in their modules. Each tile is a button.

// Tiles are laid out in these units and placed in percent, so the map fits any width, and paper too.
const MAP_BOX = { x: 0, y: 0, width: 320, height: 400 };
const MODULE_TITLE_HEIGHT = 17;
const COLOUR_DOUBLINGS = 1.5; // The colours run from about a third of the project's average to three times it.

const faultShareOf = (part) => sumOf(methods.expected, part.methods) / data.expectedFaults;
const densityOf = (part) => faultShareOf(part) / (sumOf(methods.statements, part.methods) / data.statements);

function descriptionOf(part) {
  const size = counted(sumOf(methods.statements, part.methods), "statement");
  return (
    `${part.name}: ${percent(faultShareOf(part))} of the expected faults, in ${size}. ` +
    `That is ${densityOf(part).toFixed(1)} times the average for each statement.`
  );
}

/** Split a box among parts, the largest first, in strips that keep the tiles close to square (Bruls et al., 2000). */
function squarify(partsToPlace, area, box) {
  const waiting = partsToPlace.map((part) => ({ part, size: sumOf(methods[area], part.methods) || Number.EPSILON }));
  waiting.sort((a, b) => b.size - a.size);
  const total = (items) => items.reduce((sum, item) => sum + item.size, 0);
  const placed = [];
  const free = { ...box };
  while (waiting.length) {
    const [along, length, across, depth] =
      free.width < free.height ? ["x", "width", "y", "height"] : ["y", "height", "x", "width"];
    const remaining = total(waiting);
    const depthOf = (strip) => (free[depth] * total(strip)) / remaining;
    const worstRatio = (strip) => {
      const ratios = [strip[0], strip.at(-1)].map(({ size }) => (free[length] * size) / total(strip) / depthOf(strip));
      return Math.max(...ratios, ...ratios.map((ratio) => 1 / ratio));
    };
    const strip = [waiting.shift()];
    while (waiting.length && worstRatio([...strip, waiting[0]]) <= worstRatio(strip)) strip.push(waiting.shift());

    let offset = free[along];
    for (const { part, size } of strip) {
      const extent = (free[length] * size) / total(strip);
      placed.push({ part, box: { [along]: offset, [length]: extent, [across]: free[across], [depth]: depthOf(strip) } });
      offset += extent;
    }
    const stripDepth = depthOf(strip);
    free[across] += stripDepth;
    free[depth] -= stripDepth;
  }
  return placed;
}

function placeOnMap(placed, { x, y, width, height }) {
  const [across, down] = [MAP_BOX.width, MAP_BOX.height].map((whole) => (units) => `${(100 * units) / whole}%`);
  Object.assign(placed.style, { left: across(x), width: across(width), top: down(y), height: down(height) });
  return placed;
}

function tile(part, box, className, label) {
  const [, start, lastWord] = label.match(/^(.*\.)?(.*)$/s);
  const text = element(
    "span",
    {},
    element("span", { className: "start" }, start ?? ""), // A narrow tile hides it.
    lastWord,
    element("small", {}, ` ${percent(faultShareOf(part))}`),
  );
  const description = descriptionOf(part);
  return placeOnMap(element("button", { className, value: part.key, title: description, ariaLabel: description }, text), box);
}

/** Drop the start that all these names share, such as org.example, since a tile has little room. */
function shortener(names) {
  const [first, ...others] = names.map((name) => name.split("."));
  const differing = first.findIndex((word, index) => others.some((words) => words[index] !== word));
  const shared = differing < 0 ? first.length - 1 : differing;
  return (name) => name.split(".").slice(shared).join(".") || name.split(".").at(-1);
}

function colourOf(density) {
  const distance = Math.min(Math.abs(Math.log2(density)) / COLOUR_DOUBLINGS, 1);
  return `color-mix(in oklab, var(--density-${density < 1 ? "low" : "high"}) ${100 * distance}%, var(--density-average))`;
}

function moduleTiles(module, box, area) {
  const hasTitle = modules.length > 1 && box.height > 2.5 * MODULE_TITLE_HEIGHT && box.width > 48;
  const titleHeight = hasTitle ? MODULE_TITLE_HEIGHT : 0;
  const inside = { ...box, y: box.y + titleHeight, height: box.height - titleHeight };
  const shorten = shortener(module.packages.map(({ name }) => name));
  const tiles = squarify(module.packages, area, inside).map(({ part, box }) => {
    const made = tile(part, box, "package", shorten(part.name));
    made.style.background = colourOf(densityOf(part));
    return made;
  });
  if (hasTitle) tiles.unshift(tile(module, { ...box, height: titleHeight }, "module", module.name.split("/").at(-1)));
  const frame = placeOnMap(element("div", { className: "frame" }), box);
  frame.dataset.part = module.key;
  return [...tiles, frame];
}

function mapTiles(area) {
  return squarify(modules, area, MAP_BOX).flatMap(({ part, box }) => moduleTiles(part, box, area));
}

/** The whole map is one stop for the Tab key, since it may have hundreds of tiles. These keys move within it. */
function tileAfterKey(key, tiles, current) {
  const index = tiles.indexOf(current);
  const steps = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1, Home: -index, End: -index - 1 };
  return key in steps ? tiles.at((index + steps[key]) % tiles.length) : null;
}
