// Ranks against time, coloured by bandwidth. Reads are blue and writes orange; a cell that has both shows the larger.
const timeline = report.timeline;
const edges = timeline.edges_ns;
const span = edges[edges.length - 1];
const cells = edges.slice(1).map((_, cell) => cell);

// The first and the last cell may be slivers, whose rates would swamp the scale, so all count at the full width.
const cellWidth = Math.max(...cells.map((cell) => edges[cell + 1] - edges[cell]));
const rateOf = (count) => (1e9 * count) / cellWidth;
const movedIn = (row, cell) => row.bytes_read[cell] + row.bytes_written[cell];
const peakOf = (rows) => Math.max(...rows.map((row) => Math.max(...cells.map((cell) => movedIn(row, cell)))));

// Sizes a canvas to its box, and returns a function that fills a rectangle of one cell's width.
function painter(canvas, height) {
  canvas.style.height = `${height}px`;
  canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  const context = canvas.getContext("2d");
  const style = getComputedStyle(canvas);
  const colours = { read: style.getPropertyValue("--read"), write: style.getPropertyValue("--write") };
  const x = (cell) => Math.round((canvas.width * edges[cell]) / span);
  const y = (share) => Math.round(canvas.height * share);
  return (cell, top, bottom, direction, strength) => {
    context.fillStyle = colours[direction];
    context.globalAlpha = strength;
    context.fillRect(x(cell), y(top), x(cell + 1) - x(cell), y(bottom) - y(top));
  };
}

function drawTotal() {
  const fill = painter($("#total"), 56);
  const peak = peakOf([timeline.total]);
  for (const cell of cells) {
    const top = 1 - movedIn(timeline.total, cell) / peak;
    const middle = 1 - timeline.total.bytes_written[cell] / peak;
    fill(cell, top, middle, "read", 1);
    fill(cell, middle, 1, "write", 1);
  }
  $("#total-label").textContent = `all, to ${bandwidth(rateOf(peak))}`;
}

function drawHeatMap() {
  const rows = timeline.rows;
  const rowHeight = Math.max(3, Math.min(26, Math.floor(260 / rows.length)));
  const fill = painter($("#heat"), rowHeight * rows.length);
  const peak = peakOf(rows);
  const gap = rowHeight >= 8 ? 1 / rowHeight : 0;
  rows.forEach((row, index) => {
    for (const cell of cells.filter((each) => movedIn(row, each) > 0)) {
      const direction = row.bytes_read[cell] > row.bytes_written[cell] ? "read" : "write";
      const strength = 0.08 + 0.92 * Math.sqrt(movedIn(row, cell) / peak);
      fill(cell, index / rows.length, (index + 1 - gap) / rows.length, direction, strength);
    }
  });

  const rowsToALabel = Math.ceil(24 / rowHeight);
  const labels = rows.flatMap((row, index) => {
    const label = element("span", "", row.label);
    label.style.top = `${(index + 0.5) * rowHeight}px`;
    return index % rowsToALabel === 0 ? [label] : [];
  });
  $("#heat-labels").replaceChildren(...labels);
  $("#heat-peak").textContent = `darkest: ${bandwidth(rateOf(peak))} a rank`;
}

function drawPhases() {
  for (const phase of report.phases) {
    const moved = phase.bytes_read + phase.bytes_written;
    const rate = bandwidth((1e9 * moved) / phase.duration_ns);
    const transfers = phase.kind.includes("read") || phase.kind.includes("write");
    const piece = element("i", phase.kind.split(" ")[0], transfers ? `${phase.kind} · ${rate}` : phase.kind);
    piece.style.width = percent(phase.duration_ns, span);
    $("#phases").append(
      explain(piece, phase.kind, () => [
        `${time(phase.duration_ns)} from ${time(phase.start_ns)}`,
        phase.bytes_read && `read ${bytes(phase.bytes_read)}`,
        phase.bytes_written && `written ${bytes(phase.bytes_written)}`,
      ]),
    );
  }
}

function explainCells(canvas, rows) {
  canvas.onmouseleave = hideTip;
  canvas.onmousemove = (event) => {
    const row = rows[Math.floor((rows.length * event.offsetY) / canvas.clientHeight)];
    const cell = cells.find((each) => edges[each + 1] > (span * event.offsetX) / canvas.clientWidth);
    if (row === undefined || cell === undefined) return;
    showTip(event, row.label, [
      `at ${time(edges[cell])}${row.ranks > 1 && row !== timeline.total ? ", the busiest of them" : ""}`,
      `read ${bandwidth(rateOf(row.bytes_read[cell]))}`,
      `written ${bandwidth(rateOf(row.bytes_written[cell]))}`,
    ]);
  };
}

function drawTimeline() {
  drawTotal();
  drawHeatMap();
}

$("#timeline-section").hidden = span === 0 || peakOf([timeline.total]) === 0;
if (!$("#timeline-section").hidden) {
  if (timeline.rows[0].ranks > 1) {
    $("#timeline-section small").textContent = `each row shows the busiest of ${grouped(timeline.rows[0].ranks)} ranks`;
  }
  $("#axis").append(...[0, 1, 2, 3, 4].map((quarter) => element("span", "", time((quarter * span) / 4))));
  explainCells($("#total"), [timeline.total]);
  explainCells($("#heat"), timeline.rows);
  drawPhases();
  drawTimeline();
  addEventListener("resize", drawTimeline);
  matchMedia("(prefers-color-scheme: dark)").onchange = drawTimeline;
}
