// Findings, the comparison with a baseline, files and request sizes.

// A path's last two parts, with the whole as its tooltip.
function shortPath(path) {
  const parts = path.split("/");
  return Object.assign(element("span", "", parts.length > 3 ? `…/${parts.slice(-2).join("/")}` : path), { title: path });
}

function drawFindings() {
  $("#findings-section").hidden = report.findings.length === 0;
  for (const finding of report.findings) {
    const where = finding.function === null ? [] : [" in ", element("code", "", finding.function)];
    const place = finding.file === null ? [] : [element("small", "", shortPath(finding.file), `:${finding.line}`)];
    const subject = finding.path === null ? [] : [element("code", "", shortPath(finding.path)), ": "];
    const share = percent(finding.cost_ns, report.run.duration_ns);
    $("#findings-section").append(
      element(
        "div",
        "finding",
        element("div", "cost", element("b", "", time(finding.cost_ns)), element("span", "faint", `${share} of the run`)),
        element(
          "div",
          "",
          element("p", "", element("b", "name", finding.name), ...where, ...place),
          element("p", "", ...subject, finding.message),
          element("p", "faint", `Try: ${finding.help}`),
        ),
      ),
    );
  }
}

const signedTime = (ns) => (ns ? `${ns < 0 ? "−" : "+"}${time(Math.abs(ns))}` : "0");

function changeTable(changes, subject, showName) {
  const largest = Math.max(Math.abs(changes[0]?.change_ns ?? 0), 1);
  const changeBar = (ns) => {
    const piece = element("i", ns < 0 ? "quicker" : "slower");
    piece.style.width = percent(Math.abs(ns) / 2, largest);
    return element("div", "bar change", piece);
  };
  const bothRuns = (key, show) => (_, { baseline, run }) =>
    baseline[key] === run[key] ? show(run[key]) : `${show(baseline[key])} → ${show(run[key])}`;
  return table(changes, [
    [subject, "code", field("name"), showName],
    ["Change", "number", field("change_ns"), signedTime],
    ["", "wide", field("change_ns"), changeBar],
    ["Time", "number", (row) => row.run.time_ns, bothRuns("time_ns", time)],
    ["Calls", "number", (row) => row.run.calls, bothRuns("calls", grouped)],
    ["Bytes", "number", (row) => row.run.bytes, bothRuns("bytes", bytes)],
  ]);
}

function drawComparison() {
  const section = $("#comparison-section");
  const comparison = report.comparison;
  section.hidden = comparison === null;
  if (section.hidden) return;
  const [before, after] = [comparison.baseline.duration_ns, report.run.duration_ns];
  section.querySelector("small").textContent = `${time(before)} → ${time(after)} (${signedTime(after - before)})`;
  const comps = comparison.by_comp.filter(field("change_ns")).map((row) => `${row.name} ${signedTime(row.change_ns)}`);
  section.append(
    element("p", "", element("code", "", comparison.baseline.command), " ", element("span", `status ${comparison.complete ? "whole" : "cut"}`, comparison.verdict)),
    element("p", "faint", `Times are means over the processes. By comp: ${comps.join(", ") || "no change"}.`),
    changeTable(comparison.functions, "Function", String),
    changeTable(comparison.files, "File", shortPath),
  );
}

function usedBy({ count, sharing, processes }) {
  const files = count === 1 ? "" : `${grouped(count)} files`;
  if (sharing === "single") return files;
  if (sharing === "per-process") return `${files}, ${count === processes ? "one each" : "not shared"}`;
  return `${files && `${files}, `}shared by ${grouped(processes)}`;
}

function fileTable(groups) {
  const functionsOf = (group) => group.functions.map(field("function")).filter(Boolean).join(", ");
  return table(groups, [
    ["File", "code", field("path"), shortPath],
    ["Sharing", "", usedBy],
    ...byteColumns,
    ["Requests", "number", (group) => group.reads.calls + group.writes.calls, grouped],
    ["Metadata", "number", (group) => group.metadata.calls, grouped],
    ["Time", "number", field("time_ns"), time],
    ["Bandwidth", "number", field("bytes_per_second"), bandwidth],
    ["Functions", "code", functionsOf, (names) => Object.assign(element("span", "", names), { title: names })],
  ]);
}

function drawFiles() {
  const section = $("#files-section");
  section.hidden = report.file_groups.length === 0;
  const data = report.file_groups.filter(field("prominent"));
  const others = report.file_groups.filter((group) => !group.prominent);
  if (data.length !== 0) section.append(fileTable(data));
  if (others.length === 0) return;
  const gist = `Libraries, imports, system files and others: ${grouped(sum(others, field("count")))}, in ${time(sum(others, field("time_ns")))}`;
  section.append(element("details", "", element("summary", "faint", gist), fileTable(others)));
}

function drawRequestSizes() {
  const { buckets, reads, writes } = report.request_sizes;
  $("#sizes-section").hidden = reads.calls + writes.calls === 0;
  const most = Math.max(...Object.values(reads.sizes), ...Object.values(writes.sizes));
  const column = (requests, direction, bucket) => {
    const count = requests.sizes[bucket] ?? 0;
    const piece = element("i", direction);
    piece.style.height = count === 0 ? "0" : `max(2px, ${percent(count, most)})`;
    return piece;
  };
  for (const bucket of buckets) {
    const pair = element("div", "pair", column(reads, "read", bucket), column(writes, "write", bucket));
    const counts = () => [`${grouped(reads.sizes[bucket] ?? 0)} reads`, `${grouped(writes.sizes[bucket] ?? 0)} writes`];
    const label = bucket.includes("-") ? `≤${bucket.split("-")[1]}` : bucket;
    $("#sizes").append(explain(element("div", "", pair, element("small", "", label)), `${bucket} bytes`, counts));
  }
  for (const [direction, { calls, sequential }] of [["read", reads], ["write", writes]]) {
    const order = calls === 0 || sequential === null ? "" : `, ${percent(sequential, calls)} sequential`;
    $("#sizes-legend").append(element("span", "", element("i", `swatch ${direction}`), `${grouped(calls)} ${direction}s${order}`));
  }
}

drawFindings();
drawComparison();
drawFiles();
drawRequestSizes();
