const processes = report.processes;
const status = (word) => element("span", `status ${word}`, word);
const callsColumn = ["Calls", "number", field("calls"), grouped];
const inclusiveColumn = ["Inclusive", "number", field("inclusive_ns"), time];

function drawVerdict() {
  const command = report.run.command || processes[0].file;
  document.title = `${command} – dft-report`;
  $("#command").textContent = command;
  $("#when").textContent = `of ${new Date(report.run.start_ns / 1e6).toLocaleString("en-GB", { dateStyle: "long", timeStyle: "medium" })}`;
  $("#verdict").className = report.complete ? "complete" : "incomplete";
  $("#verdict").append(element("b", "", `${report.complete ? "✓" : "✕"} ${report.verdict}`), element("p", "faint", report.summary));
  for (const { severity, name, message, evidence, help } of report.diagnostics) {
    const parts = [element("b", "", name), message, element("pre", "", evidence.join("\n")), element("p", "faint", `Fix: ${help}`)];
    $("#diagnostics").append(element("div", `diagnostic ${severity}`, ...parts));
  }
  const figures = {
    Duration: report.run.duration_ns ? time(report.run.duration_ns) : "–",
    Processes: grouped(processes.length),
    Events: grouped(sum(processes, field("events"))),
    "Wall time in I/O": percent(report.by_comp.find(({ comp }) => comp === "io")?.time_ns ?? 0, report.wall_time_ns),
    Read: bytes(sum(processes, field("bytes_read"))),
    Written: bytes(sum(processes, field("bytes_written"))),
  };
  for (const [title, value] of Object.entries(figures)) {
    $("#figures").append(element("div", "figure", element("span", "faint", title), element("b", "", value)));
  }
  $("footer").textContent = `Made by dft-report ${report.kit_version}. To query single events, use dftracer_view.`;
}

function drawSplit() {
  const section = $("#split-section");
  const rows = report.by_comp.filter(field("time_ns"));
  section.hidden = rows.length === 0;
  section.querySelector("small").textContent = `${time(report.wall_time_ns)} of wall time, summed over the processes`;
  const entry = ({ comp, time_ns }) =>
    swatch(comp, element("span", "", comp, element("small", "", `${time(time_ns)} · ${percent(time_ns, report.wall_time_ns)}`)));
  section.append(
    bar(rows.map(({ comp, time_ns }) => [comp, time_ns]), report.wall_time_ns, time),
    element("div", "legend", ...rows.slice(0, 12).map(entry)),
    ...report.remarks.map((text) => element("p", "faint", `${text[0].toUpperCase()}${text.slice(1)}.`)),
  );
}

function drawLegend() {
  const comps = new Set(frames.slice(1).map(field("counts_as")));
  $("#legend").append(...[...comps].slice(0, 12).map((comp) => swatch(comp)));
  if (report.frames_left_out) {
    $("#legend").append(element("span", "faint", `${grouped(report.frames_left_out)} deep or brief frames left out`));
  }
  $("#legend").append(element("span", "faint", filled(element("i", "swatch intercepted"), "other"), "library call"));
}

function bar(parts, whole, show) {
  const box = element("div", "bar");
  for (const [comp, amount] of parts) {
    const piece = box.appendChild(explain(filled(element("i"), comp), comp, () => [show(amount)]));
    piece.style.width = `${(100 * amount) / whole}%`;
  }
  return box;
}

function drawRanks() {
  if (processes[0].rank === null) $("#ranks-section h2").firstChild.textContent = "By process ";
  const traced = (process) => sum(process.by_comp, field("time_ns"));
  const longest = processes.reduce((most, process) => Math.max(most, traced(process)), 1);
  const place = new Map(report.by_comp.map(({ comp }, index) => [comp, index]));
  const parts = (process) =>
    process.by_comp.map(({ comp, time_ns }) => [comp, time_ns]).sort(([a], [b]) => place.get(a) - place.get(b));
  $("#ranks-section").append(
    table(processes, [
      ["Process", "", (process) => process.rank ?? process.label, (_, { label, rank, program }) => (rank === null ? `${label} ${program}` : label)],
      ["Trace", "", field("state"), status],
      ["Time", "wide", traced, (_, process) => bar(parts(process), longest, time)],
      ["In I/O calls", "number", field("in_io_calls_ns"), time],
      ...byteColumns,
    ]),
  );
  if (report.imbalance.length === 0) return;
  const amount = (value, { unit }) => (unit === "ns" ? time : bytes)(value);
  $("#ranks-section").append(
    table(report.imbalance, [
      ["Imbalance", "", field("of"), (of) => (place.has(of) ? swatch(of) : of)],
      ["Least", "number", field("least"), amount],
      ["Mean", "number", field("mean"), amount],
      ["Most", "number", field("most"), amount],
      ["In", "", field("most_in"), (label, { ratio }) => (ratio < 1.005 ? "–" : label)],
      ["Most / mean", "number", field("ratio"), (ratio) => `${ratio.toFixed(2)}×`],
    ]),
  );
}

function drawCoverage() {
  const section = $("#coverage-section");
  if (!report.coverage) return section.append(element("p", "faint", "Add --source DIR to see which annotations fired."));
  const annotations = report.coverage.annotations;
  const outside = report.coverage.not_in_program.length;
  if (annotations.length + outside === 0) return section.append(element("p", "faint", "The source has no annotations, and the trace none of dft-cc's."));
  const fired = sum(annotations, (annotation) => annotation.status === "fired");
  const ambiguous = sum(annotations, (annotation) => annotation.status === "ambiguous");
  const headline = `${grouped(fired + ambiguous)} of ${grouped(annotations.length)} annotations fired`;
  section.querySelector("small").textContent = ambiguous
    ? `up to ${headline} (${grouped(fired)} for certain, ${grouped(ambiguous)} by a shared name)`
    : headline;
  if (outside !== 0) section.querySelector("small").append(`; ${grouped(outside)} more are not counted`);
  const meter = element("div", "bar", element("i"));
  meter.firstChild.style.cssText = `--fill: var(--good); width: ${percent(fired + ambiguous, annotations.length)}`;
  const place = (file, { line, conditional }) => {
    const text = `${file.split("/").slice(-2).join("/")}:${line}${conditional ? " (in #if)" : ""}`;
    return Object.assign(element("span", "faint", text), { title: file });
  };
  const unlessNever = (show) => (value, row) => (row.status === "never" ? "–" : `${row.status === "ambiguous" ? "≤ " : ""}${show(value)}`);
  section.append(
    meter,
    table(annotations, [
      ["Annotation", "code", field("qualified_name"), (name, { comp }) => swatch(comp || "other", name)],
      ["Status", "", field("status"), status],
      ["Place", "", field("file"), place],
      ["Calls", "number", field("calls"), unlessNever(grouped)],
      ["Inclusive", "number", field("inclusive_ns"), unlessNever(time)],
    ]),
  );
}

function drawOpenMp() {
  $("#openmp-section").hidden = report.openmp.length === 0;
  $("#openmp-section").append(
    table(report.openmp, [
      ["Function", "code", (team) => team.function ?? "–"],
      ["Threads", "number", field("threads"), grouped],
      ["In regions", "number", field("duration_ns"), time],
      ["Mean work", "number", field("mean_work_ns"), time],
      ["Most work", "number", field("most_work_ns"), time],
      ["Most / mean", "number", field("ratio"), (ratio) => `${ratio.toFixed(2)}×`],
    ]),
  );
}

function drawFunctions() {
  const naming = [
    ["Function", "code", field("qualified_name")],
    ["Category", "", field("category")],
  ];
  const comp = ["Comp", "", field("comp"), (text) => text && swatch(text)];
  const exclusive = ["Exclusive", "number", field("exclusive_ns"), time];
  $("#functions-section").hidden = report.functions.length === 0;
  $("#functions-section").append(table(report.functions, [...naming, comp, callsColumn, inclusiveColumn, exclusive, ...byteColumns]));
  $("#unannotated-section").hidden = report.unannotated_io.length === 0 || sum(processes, field("application_events")) === 0;
  $("#unannotated-section").append(table(report.unannotated_io, [...naming, callsColumn, inclusiveColumn, ...byteColumns]));
}

drawVerdict();
drawSplit();
drawLegend();
drawRanks();
drawOpenMp();
drawCoverage();
drawFunctions();
