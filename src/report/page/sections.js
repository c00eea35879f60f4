// The page's heading, and its sections about time, ranks, coverage and functions.

const processes = report.processes;

// The style sheet colours the word: the state of a trace, or whether an annotation fired.
const statusLabel = (word) => element("span", `status ${word}`, word);

function drawHeading() {
  const command = report.run.command || processes[0].file;
  const start = new Date(report.run.start_ns / 1e6);
  const when = start.toLocaleString("en-GB", { dateStyle: "long", timeStyle: "medium" });
  document.title = `${command} – dft-report`;
  $("#command").textContent = command;
  $("#when").textContent = `of ${when}`;
  $("#version").textContent = report.kit_version;
}

function diagnosticBox({ severity, name, message, evidence, help }) {
  return element(
    "div",
    `diagnostic ${severity}`,
    element("b", "", name),
    message,
    element("pre", "", evidence.join("\n")),
    element("p", "faint", `Fix: ${help}`),
  );
}

function drawVerdict() {
  $("#verdict").className = report.complete ? "complete" : "incomplete";
  $("#verdict").append(
    element("b", "", `${report.complete ? "✓" : "✕"} ${report.verdict}`),
    element("p", "faint", report.summary),
  );
  $("#diagnostics").append(...report.diagnostics.map(diagnosticBox));
}

function drawKeyFigures() {
  const ioTime = report.by_comp.find(({ comp }) => comp === "io")?.time_ns ?? 0;
  const figures = {
    Duration: report.run.duration_ns ? time(report.run.duration_ns) : "–",
    Processes: grouped(processes.length),
    Events: grouped(sum(processes, field("events"))),
    "Wall time in I/O": percent(ioTime, report.wall_time_ns),
    Read: bytes(sum(processes, field("bytes_read"))),
    Written: bytes(sum(processes, field("bytes_written"))),
  };
  for (const [title, value] of Object.entries(figures)) {
    const parts = [element("span", "faint", title), element("b", "", value)];
    $("#figures").append(element("div", "figure", ...parts));
  }
}

// A bar with a piece for each entry of a `by_comp` list. Its full width stands for `wholeTime`.
function compBar(byComp, wholeTime) {
  const bar = element("div", "bar");
  for (const { comp, time_ns } of byComp) {
    const piece = colouredAs(comp, element("i"));
    piece.style.width = `${(100 * time_ns) / wholeTime}%`;
    bar.append(withTip(piece, comp, () => [time(time_ns)]));
  }
  return bar;
}

function compLegendEntry({ comp, time_ns }) {
  const amount = `${time(time_ns)} · ${percent(time_ns, report.wall_time_ns)}`;
  return swatch(comp, element("span", "", comp, element("small", "", amount)));
}

function drawTimeByComp() {
  const mostLegendEntries = 12;
  const section = $("#split-section");
  const byComp = report.by_comp.filter((entry) => entry.time_ns !== 0);
  const asSentence = (text) => `${text[0].toUpperCase()}${text.slice(1)}.`;
  section.hidden = byComp.length === 0;
  section.querySelector("small").textContent =
    `${time(report.wall_time_ns)} of wall time, summed over the processes`;
  section.append(
    compBar(byComp, report.wall_time_ns),
    element("div", "legend", ...byComp.slice(0, mostLegendEntries).map(compLegendEntry)),
    ...report.remarks.map((remark) => element("p", "faint", asSentence(remark))),
  );
}

// Each comp's place in the run's list, which all the bars of the processes follow.
const compOrder = new Map(report.by_comp.map(({ comp }, index) => [comp, index]));

function processTable() {
  const wallTimeOf = (process) => sum(process.by_comp, field("time_ns"));
  const longest = processes.reduce((most, process) => Math.max(most, wallTimeOf(process)), 1);
  const inRunsOrder = (a, b) => compOrder.get(a.comp) - compOrder.get(b.comp);
  const showBar = (_, process) => compBar([...process.by_comp].sort(inRunsOrder), longest);
  const showName = (_, { label, rank, program }) => (rank === null ? `${label} ${program}` : label);
  return table(processes, [
    textColumn("Process", (process) => process.rank ?? process.label, showName),
    textColumn("Trace", field("state"), statusLabel),
    barColumn("Time", wallTimeOf, showBar),
    numberColumn("In I/O calls", field("in_io_calls_ns"), time),
    ...byteColumns,
  ]);
}

function imbalanceTable() {
  const showQuantity = (name) => (compOrder.has(name) ? swatch(name) : name);
  const showAmount = (value, { unit }) => (unit === "ns" ? time(value) : bytes(value));
  // If the ratio reads 1.00, no process stands out.
  const showProcess = (label, { ratio }) => (ratio < 1.005 ? "–" : label);
  return table(report.imbalance, [
    textColumn("Imbalance", field("of"), showQuantity),
    numberColumn("Least", field("least"), showAmount),
    numberColumn("Mean", field("mean"), showAmount),
    numberColumn("Most", field("most"), showAmount),
    textColumn("In", field("most_in"), showProcess),
    numberColumn("Most / mean", field("ratio"), times),
  ]);
}

function drawProcesses() {
  const section = $("#ranks-section");
  if (processes[0].rank === null) section.querySelector("h2").firstChild.data = "By process ";
  section.append(processTable());
  if (report.imbalance.length !== 0) section.append(imbalanceTable());
}

function coverageSummary(fired, ambiguous, all, outside) {
  let text = `${grouped(fired + ambiguous)} of ${grouped(all)} annotations fired`;
  if (ambiguous !== 0) {
    text = `up to ${text} (${grouped(fired)} for certain, ${grouped(ambiguous)} by a shared name)`;
  }
  if (outside !== 0) text += `; ${grouped(outside)} more are not counted`;
  return text;
}

function annotationTable(annotations) {
  const showName = (name, { comp }) => swatch(comp || "other", name);
  const showPlace = (file, { line, conditional }) => {
    const text = `${file.split("/").slice(-2).join("/")}:${line}${conditional ? " (in #if)" : ""}`;
    return withTitle(element("span", "faint", text), file);
  };
  // An ambiguous annotation has the totals of all its namesakes, which are an upper bound.
  const totalColumn = (title, key, show) =>
    numberColumn(title, field(key), (value, { status }) => {
      if (status === "never") return "–";
      return status === "ambiguous" ? `≤ ${show(value)}` : show(value);
    });
  return table(annotations, [
    codeColumn("Annotation", field("qualified_name"), showName),
    textColumn("Status", field("status"), statusLabel),
    textColumn("Place", field("file"), showPlace),
    totalColumn("Calls", "calls", grouped),
    totalColumn("Inclusive", "inclusive_ns", time),
  ]);
}

function drawCoverage() {
  const section = $("#coverage-section");
  const say = (text) => section.append(element("p", "faint", text));
  if (report.coverage === null) {
    say("For C, C++ or Fortran, add --source DIR to see which annotations fired.");
    return;
  }
  const { annotations, not_in_program: outside } = report.coverage;
  if (annotations.length + outside.length === 0) {
    say("The source has no annotations, and the trace none of dft-cc's.");
    return;
  }
  const countOf = (status) => annotations.filter((each) => each.status === status).length;
  const fired = countOf("fired");
  const ambiguous = countOf("ambiguous");
  const summary = coverageSummary(fired, ambiguous, annotations.length, outside.length);
  section.querySelector("small").textContent = summary;

  const meter = element("i");
  meter.style.setProperty("--fill", "var(--good)");
  meter.style.width = percent(fired + ambiguous, annotations.length);
  section.append(element("div", "bar", meter), annotationTable(annotations));
}

function drawOpenMp() {
  $("#openmp-section").hidden = report.openmp.length === 0;
  $("#openmp-section").append(
    table(report.openmp, [
      codeColumn("Function", (team) => team.function ?? "–"),
      numberColumn("Threads", field("threads"), grouped),
      numberColumn("In regions", field("duration_ns"), time),
      numberColumn("Mean work", field("mean_work_ns"), time),
      numberColumn("Most work", field("most_work_ns"), time),
      numberColumn("Most / mean", field("ratio"), times),
    ]),
  );
}

const functionNameColumns = [
  codeColumn("Function", field("qualified_name")),
  textColumn("Category", field("category")),
];
const functionCostColumns = [
  numberColumn("Calls", field("calls"), grouped),
  numberColumn("Inclusive", field("inclusive_ns"), time),
];

function drawUnannotatedIo() {
  // In a program without annotations, this would repeat the list of functions.
  const isAnnotated = processes.some((process) => process.application_events !== 0);
  $("#unannotated-section").hidden = report.unannotated_io.length === 0 || !isAnnotated;
  $("#unannotated-section").append(
    table(report.unannotated_io, [...functionNameColumns, ...functionCostColumns, ...byteColumns]),
  );
}

function drawFunctions() {
  $("#functions-section").hidden = report.functions.length === 0;
  $("#functions-section").append(
    table(report.functions, [
      ...functionNameColumns,
      textColumn("Comp", field("comp"), (comp) => (comp === "" ? "" : swatch(comp))),
      ...functionCostColumns,
      numberColumn("Exclusive", field("exclusive_ns"), time),
      ...byteColumns,
    ]),
  );
}
