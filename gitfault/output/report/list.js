// The review list. Only the rows on show become elements, and the repository's text only ever becomes text nodes.

const ORDERS = {
  rank: { key: (method) => method, descending: false },
  risk: { key: (method) => methods.risk[method], descending: true },
  statements: { key: (method) => methods.statements[method], descending: true },
  name: { key: (method) => nameOf(method).toLowerCase(), descending: false },
  fixes: { key: (method) => methods.fixes[method].length, descending: true },
};

function sorted(chosen, order, descending) {
  const sign = descending ? -1 : 1;
  return chosen
    .map((method) => [ORDERS[order].key(method), method])
    .sort(([a], [b]) => (a < b ? -sign : a > b ? sign : 0))
    .map(([, method]) => method);
}

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), className && { className });
  made.append(...children);
  return made;
}

/** A path can be very long, so it gets a row of its own, below the figures. */
function methodRows(method, isWithinBudget) {
  const [name, parameters = ""] = nameOf(method).split(/(?=\()(.*)/s);
  const risk = element("span", "risk", percent(methods.risk[method]));
  risk.style.background = `rgb(226 88 58 / ${Math.min(methods.risk[method] * 1.4, 0.6)})`;
  const figures = element(
    "tr",
    "",
    element("td", "number quiet", number(method + 1)),
    element("td", "number", risk),
    element("td", "number", number(methods.statements[method])),
    element("td", "method", element("strong", "", name), element("wbr"), element("span", "quiet", parameters)),
    whyCell(method),
    element("td", "number", methods.fixes[method].length ? fixesButton(method) : "–"),
  );
  return element("tbody", isWithinBudget ? "" : "beyond", figures, wideRow("place", element("code", "", placeOf(method))));
}

function wideRow(className, content) {
  const cells = [element("td"), element("td", "", content)];
  for (const cell of cells) cell.colSpan = 3;
  return element("tr", className, ...cells);
}

function whyCell(method) {
  if (methods.reasons[method]) return element("td", "why", methods.reasons[method].join("; "));
  return element("td", "why quiet", "Far down the list. For its reasons: ", element("code", "", "git fault explain"));
}

function fixesButton(method) {
  const button = element("button", "", counted(methods.fixes[method].length, "fix", "fixes"));
  button.ariaExpanded = false;
  button.onclick = () => {
    const [rows, wasOpen] = [button.closest("tbody"), button.ariaExpanded === "true"];
    button.ariaExpanded = !wasOpen;
    if (wasOpen) rows.lastChild.remove();
    else rows.append(wideRow("fixes", element("ul", "", ...methods.fixes[method].map(fixItem))));
  };
  return button;
}

function fixItem(fix) {
  const [commit, date, subject] = data.fixes[fix];
  return element("li", "", element("code", "", commit), element("span", "", date), subject);
}
