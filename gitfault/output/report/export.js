// The listed methods as text: a Markdown checklist for the clipboard, and CSV for spreadsheets.

function checklistOf(list) {
  const plain = (text) => text.replace(/[\\`*_[\]<>&~|$@#]/g, "\\$&");
  const item = (method) => {
    const name = plain(nameOf(method) + parametersOf(method));
    const title = codeUrl(method) ? `[${name}](${codeUrl(method)})` : name;
    const why = methods.reasons[method] ? `: ${plain(methods.reasons[method].join("; "))}` : "";
    return `- [ ] ${title}, ${plain(placeOf(method))}, Risk ${percent(methods.risk[method])}${why}\n`;
  };
  return list.methods.map(item).join("");
}

function csvOf(list) {
  const columns = {
    rank: (method) => method + 1,
    method: (method) => nameOf(method) + parametersOf(method),
    package: (method) => packageOf(method).name,
    path: (method) => classOf(method).path,
    start_line: (method) => methods.line[method],
    end_line: (method) => methods.endLine[method],
    statements: (method) => methods.statements[method],
    probability: (method) => methods.risk[method],
    expected_faults: (method) => methods.expected[method],
    past_fixes: (method) => methods.fixes[method].length,
    within_budget: (method) => (method < list.fitting ? "yes" : "no"),
    reasons: (method) => methods.reasons[method]?.join("; ") ?? "",
    link: (method) => codeUrl(method) ?? "",
  };
  const rows = list.methods.map((method) => Object.values(columns).map((value) => csvCell(value(method))));
  // Without the byte order mark, Excel does not read the file as UTF-8.
  return `\ufeff${[Object.keys(columns), ...rows].map((cells) => `${cells.join(",")}\r\n`).join("")}`;
}

/** An apostrophe keeps text from being a formula. Some spreadsheets also start a new cell at a semicolon. */
function csvCell(value) {
  if (typeof value === "number") return value;
  return `"${value.replace(/(^|;)(?=[\s"]*[=+\-@])/g, "$1'").replaceAll('"', '""')}"`;
}

function download(fileName, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "text/csv;charset=utf-8" }));
  element("a", { href, download: fileName }).click();
}

/** `navigator.clipboard` is missing on plain http, which is how many build servers show a report. */
function copyToClipboard(text) {
  const fill = (event) => {
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", fill);
  const isCopied = document.execCommand("copy");
  document.removeEventListener("copy", fill);
  return isCopied;
}
