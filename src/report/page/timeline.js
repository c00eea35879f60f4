// The timeline: the run's phases, its total bandwidth, and a heat map of ranks against time. Reads
// are blue and writes are orange. A cell of the heat map that has both shows the larger.

const timeline = report.timeline;
const edges = timeline.edges_ns;
const runTime = edges[edges.length - 1];
const cells = edges.slice(1).map((_, cell) => cell);

// The first and the last cell may be slivers, whose rates would swamp the scale. So every cell
// counts as if it had the full width.
const cellWidth = Math.max(...cells.map((cell) => edges[cell + 1] - edges[cell]));

const cellBandwidth = (count) => bandwidth(perSecond(count, cellWidth));
const movedIn = (row, cell) => row.bytes_read[cell] + row.bytes_written[cell];
const peakOf = (row) => Math.max(...cells.map((cell) => movedIn(row, cell)));

// Sizes a canvas to its box, and returns a function that fills part of one cell's column. Its `top`
// and `bottom` are shares of the height, and its `direction` is "read" or "write".
function painterFor(canvas, height) {
  canvas.style.height = `${height}px`;
  canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  const context = canvas.getContext("2d");
  const style = getComputedStyle(canvas);
  const colours = {
    read: style.getPropertyValue("--read"),
    write: style.getPropertyValue("--write"),
  };
  const x = (cell) => Math.round((canvas.width * edges[cell]) / runTime);
  const y = (share) => Math.round(canvas.height * share);
  return (cell, top, bottom, direction, opacity = 1) => {
    context.fillStyle = colours[direction];
    context.globalAlpha = opacity;
    context.fillRect(x(cell), y(top), x(cell + 1) - x(cell), y(bottom) - y(top));
  };
}

function drawTotal() {
  const height = 56;
  const paint = painterFor($("#total"), height);
  const peak = peakOf(timeline.total);
  for (const cell of cells) {
    const top = 1 - movedIn(timeline.total, cell) / peak;
    const middle = 1 - timeline.total.bytes_written[cell] / peak;
    paint(cell, top, middle, "read");
    paint(cell, middle, 1, "write");
  }
  $("#total-label").textContent = `all, to ${cellBandwidth(peak)}`;
}

// If the rows are thin, only every so many get a label.
function drawRowLabels(rowHeight) {
  const labelHeight = 24;
  const step = Math.ceil(labelHeight / rowHeight);
  const labels = [];
  for (let index = 0; index < timeline.rows.length; index += step) {
    const label = element("span", "", timeline.rows[index].label);
    label.style.top = `${(index + 0.5) * rowHeight}px`;
    labels.push(label);
  }
  $("#heat-labels").replaceChildren(...labels);
}

function drawHeatMap() {
  const pixels = { usualHeight: 260, thinnestRow: 3, thinnestRowWithGap: 8, thickestRow: 26 };
  const leastOpacity = 0.08;
  const rows = timeline.rows;
  const evenShare = Math.floor(pixels.usualHeight / rows.length);
  const rowHeight = Math.max(pixels.thinnestRow, Math.min(pixels.thickestRow, evenShare));
  const gap = rowHeight >= pixels.thinnestRowWithGap ? 1 / rowHeight : 0;
  const paint = painterFor($("#heat"), rowHeight * rows.length);
  const peak = Math.max(...rows.map(peakOf));
  rows.forEach((row, index) => {
    for (const cell of cells.filter((each) => movedIn(row, each) > 0)) {
      const direction = row.bytes_read[cell] > row.bytes_written[cell] ? "read" : "write";
      // The square root keeps light I/O visible beside the peak.
      const opacity = leastOpacity + (1 - leastOpacity) * Math.sqrt(movedIn(row, cell) / peak);
      paint(cell, index / rows.length, (index + 1 - gap) / rows.length, direction, opacity);
    }
  });
  drawRowLabels(rowHeight);
  $("#heat-peak").textContent = `darkest: ${cellBandwidth(peak)} a rank`;
}

function drawCanvases() {
  drawTotal();
  drawHeatMap();
}

// The kinds of phase that move data, with the class that colours each.
const transferPhaseClasses = { read: "read", write: "write", "read and write": "read" };

function drawPhases() {
  for (const phase of report.phases) {
    const className = transferPhaseClasses[phase.kind];
    const rate = bandwidth(perSecond(phase.bytes_read + phase.bytes_written, phase.duration_ns));
    const piece = element("i", className, className ? `${phase.kind} · ${rate}` : phase.kind);
    piece.style.width = percent(phase.duration_ns, runTime);
    const when = `${time(phase.duration_ns)} from ${time(phase.start_ns)}`;
    $("#phases").append(withTip(piece, phase.kind, () => [when, ...byteLines(phase)]));
  }
}

function addCellTips(canvas, rows) {
  canvas.onmouseleave = hideTip;
  canvas.onmousemove = (event) => {
    const row = rows[Math.floor((rows.length * event.offsetY) / canvas.clientHeight)];
    const pointedTime = (runTime * event.offsetX) / canvas.clientWidth;
    const cell = cells.find((each) => edges[each + 1] > pointedTime);
    if (row === undefined || cell === undefined) return;
    const showsBusiest = row.ranks > 1 && row !== timeline.total;
    showTip(event, row.label, [
      `at ${time(edges[cell])}${showsBusiest ? ", the busiest of them" : ""}`,
      `read ${cellBandwidth(row.bytes_read[cell])}`,
      `written ${cellBandwidth(row.bytes_written[cell])}`,
    ]);
  };
}

function drawTimeline() {
  const section = $("#timeline-section");
  section.hidden = runTime === 0 || peakOf(timeline.total) === 0;
  if (section.hidden) return;

  const ranksInARow = timeline.rows[0].ranks;
  if (ranksInARow > 1) {
    const subtitle = `each row shows the busiest of ${grouped(ranksInARow)} ranks`;
    section.querySelector("small").textContent = subtitle;
  }
  for (const share of [0, 0.25, 0.5, 0.75, 1]) {
    $("#axis").append(element("span", "", time(share * runTime)));
  }
  addCellTips($("#total"), [timeline.total]);
  addCellTips($("#heat"), timeline.rows);
  drawPhases();
  drawCanvases();
  // A canvas does not follow its box or the colour scheme by itself.
  addEventListener("resize", drawCanvases);
  matchMedia("(prefers-color-scheme: dark)").onchange = drawCanvases;
}
