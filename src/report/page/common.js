// What all the parts of the page use: the report's data, numbers as text, tooltips and tables.
//
// The scripts are joined into one when dft-report is built, so they share their top-level names.
// Text from a trace reaches the page through text nodes alone, and never as markup.

const report = JSON.parse(document.getElementById("report").textContent);

const $ = (selector) => document.querySelector(selector);
const field = (name) => (row) => row[name];
const sum = (items, valueOf) => items.reduce((total, item) => total + valueOf(item), 0);

// Each child is a node or a text.
function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

function withTitle(node, title) {
  node.title = title;
  return node;
}

// Numbers are shown as in the text report: to three figures, in the unit that suits them.

function decimalsForThreeFigures(value) {
  if (value >= 99.95) return 0;
  return value >= 9.995 ? 1 : 2;
}

function inBestUnit(amount, step, units) {
  let value = amount;
  let unit = 0;
  while (value >= 999.5 && unit + 1 < units.length) {
    value /= step;
    unit++;
  }
  return `${value.toFixed(unit === 0 ? 0 : decimalsForThreeFigures(value))} ${units[unit]}`;
}

const timeUnits = ["ns", "µs", "ms", "s"];
const byteUnits = ["B", "KiB", "MiB", "GiB", "TiB", "PiB"];

const time = (ns) => (ns ? inBestUnit(ns, 1000, timeUnits) : "0");
const bytes = (count) => (count ? inBestUnit(count, 1024, byteUnits) : "–");
const bandwidth = (rate) => (rate >= 1 ? `${bytes(rate)}/s` : "–");
const perSecond = (count, ns) => (1e9 * count) / ns;
const grouped = (count) => count.toLocaleString("en-US");
const percent = (part, whole) => `${(whole ? (100 * part) / whole : 0).toFixed(1)}%`;
const times = (ratio) => `${ratio.toFixed(2)}×`;

// Colours. The style sheet has one for each of these comps, and one for all others.

const compsWithColour = ["io", "comm", "mem", "cpu", "other", "waiting", "tracing", "unexplained"];

function colouredAs(comp, node) {
  node.style.setProperty("--fill", `var(--${compsWithColour.includes(comp) ? comp : "custom"})`);
  return node;
}

function swatch(comp, caption = comp) {
  return element("span", "", colouredAs(comp, element("i", "swatch")), caption);
}

// Tooltips. A line that is empty, 0 or false is left out.

function showTip({ clientX, clientY }, title, lines) {
  const tip = $("#tip");
  tip.replaceChildren(element("b", "", title), lines.filter(Boolean).join("\n"));
  tip.hidden = false;
  // It stands below and to the right of the pointer, but stays inside the window.
  tip.style.left = `${Math.max(0, Math.min(clientX + 14, innerWidth - tip.offsetWidth - 20))}px`;
  tip.style.top = `${Math.min(clientY + 16, innerHeight - tip.offsetHeight - 4)}px`;
}

function hideTip() {
  $("#tip").hidden = true;
}

// `makeLines` is called only when the tip is shown.
function withTip(node, title, makeLines) {
  node.onmouseleave = hideTip;
  node.onmousemove = (event) => showTip(event, title, makeLines());
  return node;
}

function byteLines(row) {
  return [
    row.bytes_read && `read ${bytes(row.bytes_read)}`,
    row.bytes_written && `written ${bytes(row.bytes_written)}`,
  ];
}

// Tables. In a column, `valueOf(row)` is what it sorts by, and `show(value, row)` gives the node or
// the text of a cell.

function columnMaker(className, largestFirst) {
  return (title, valueOf, show = String) => ({ title, valueOf, show, className, largestFirst });
}

const textColumn = columnMaker("", false);
const codeColumn = columnMaker("code", false);
const numberColumn = columnMaker("number", true);
const barColumn = columnMaker("wide", true);

const byteColumns = [
  numberColumn("Read", field("bytes_read"), bytes),
  numberColumn("Written", field("bytes_written"), bytes),
];

function compareValues(a, b) {
  if (a < b) return -1;
  return a > b ? 1 : 0;
}

function tableRow(row, columns) {
  const cellOf = ({ className, valueOf, show }) =>
    element("td", className, show(valueOf(row), row));
  return element("tr", "", ...columns.map(cellOf));
}

// A click on a heading sorts the table. A long table is drawn piece by piece, as it is scrolled.
function table(rows, columns) {
  const rowsAtATime = 200;
  const body = element("tbody");
  let sorted = rows;

  function drawMoreRows() {
    const drawn = body.children.length;
    body.append(...sorted.slice(drawn, drawn + rowsAtATime).map((row) => tableRow(row, columns)));
  }

  function headingOf({ title, className, valueOf, largestFirst }) {
    const heading = element("th", className, title);
    let direction = largestFirst ? -1 : 1;
    heading.onclick = () => {
      sorted = [...rows].sort((a, b) => direction * compareValues(valueOf(a), valueOf(b)));
      direction = -direction;
      body.replaceChildren();
      drawMoreRows();
    };
    return heading;
  }

  const head = element("thead", "", element("tr", "", ...columns.map(headingOf)));
  const box = element("div", "scroll", element("table", "", head, body));
  box.onscroll = () => {
    const isNearEnd = box.scrollTop + 2 * box.clientHeight > box.scrollHeight;
    if (isNearEnd) drawMoreRows();
  };
  drawMoreRows();
  return box;
}
