// Text from a trace reaches the page through text nodes alone, never as markup.
const report = JSON.parse(document.getElementById("report").textContent);
const $ = (selector) => document.querySelector(selector);

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

function scaled(value, step, units) {
  let unit = 0;
  for (; value >= 999.5 && unit + 1 < units.length; unit++) value /= step;
  return `${value.toFixed(unit === 0 || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2)} ${units[unit]}`;
}
const time = (ns) => (ns ? scaled(ns, 1000, ["ns", "µs", "ms", "s"]) : "0");
const bytes = (count) => (count ? scaled(count, 1024, ["B", "KiB", "MiB", "GiB", "TiB", "PiB"]) : "–");
const bandwidth = (rate) => (rate >= 1 ? `${bytes(rate)}/s` : "–");
const grouped = (count) => count.toLocaleString("en-US");
const percent = (part, whole) => `${(whole ? (100 * part) / whole : 0).toFixed(1)}%`;
const sum = (items, value) => items.reduce((total, item) => total + value(item), 0);
const field = (name) => (row) => row[name];
const byteColumns = [
  ["Read", "number", field("bytes_read"), bytes],
  ["Written", "number", field("bytes_written"), bytes],
];

function filled(node, comp) {
  const known = ["io", "comm", "mem", "cpu", "other", "waiting", "tracing", "unexplained"].includes(comp);
  node.style.setProperty("--fill", `var(--${known ? comp : "custom"})`);
  return node;
}
const swatch = (comp, text = comp) => element("span", "", filled(element("i", "swatch"), comp), text);

function showTip({ clientX, clientY }, title, lines) {
  const tip = $("#tip");
  tip.replaceChildren(element("b", "", title), lines.filter(Boolean).join("\n"));
  tip.hidden = false;
  tip.style.left = `${Math.max(0, Math.min(clientX + 14, innerWidth - tip.offsetWidth - 20))}px`;
  tip.style.top = `${Math.min(clientY + 16, innerHeight - tip.offsetHeight - 4)}px`;
}

function hideTip() {
  $("#tip").hidden = true;
}

function explain(node, title, lines) {
  node.onmouseleave = hideTip;
  node.onmousemove = (event) => showTip(event, title, lines());
  return node;
}

// A column is [heading, class, value of a row, how to show it]. Long tables grow as they are scrolled.
function table(rows, columns) {
  const body = element("tbody");
  const box = element("div", "scroll");
  let sorted = rows;
  const grow = () => {
    for (const row of sorted.slice(body.children.length, body.children.length + 200)) {
      const cells = columns.map(([, kind, value, show = String]) => element("td", kind, show(value(row), row)));
      body.append(element("tr", "", ...cells));
    }
  };
  const headings = columns.map(([title, kind, value]) => {
    const heading = element("th", kind, title);
    let direction = kind === "number" || kind === "wide" ? 1 : -1;
    heading.onclick = () => {
      direction = -direction;
      sorted = [...rows].sort((a, b) => direction * ((value(a) > value(b)) - (value(a) < value(b))));
      body.replaceChildren();
      grow();
    };
    return heading;
  });
  box.onscroll = () => box.scrollTop + 2 * box.clientHeight > box.scrollHeight && grow();
  box.append(element("table", "", element("thead", "", element("tr", "", ...headings)), body));
  grow();
  return box;
}
