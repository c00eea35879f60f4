// The sections about I/O: findings, the comparison with a baseline, files and request sizes.

// A path's last two parts, with the whole as its tooltip.
function shortPath(path) {
  const parts = path.split("/");
  const text = parts.length > 3 ? `…/${parts.slice(-2).join("/")}` : path;
  return withTitle(element("span", "", text), path);
}

function findingBox(finding) {
  const share = percent(finding.cost_ns, report.run.duration_ns);
  const cost = element("div", "cost", element("b", "", time(finding.cost_ns)));
  cost.append(element("span", "faint", `${share} of the run`));

  const headline = element("p", "", element("b", "name", finding.name));
  if (finding.function !== null) headline.append(" in ", element("code", "", finding.function));
  if (finding.file !== null) {
    headline.append(element("small", "", shortPath(finding.file), `:${finding.line}`));
  }
  const message = element("p", "", finding.message);
  if (finding.path !== null) message.prepend(element("code", "", shortPath(finding.path)), ": ");
  const help = element("p", "faint", `Try: ${finding.help}`);
  return element("div", "finding", cost, element("div", "", headline, message, help));
}

function drawFindings() {
  $("#findings-section").hidden = report.findings.length === 0;
  $("#findings-section").append(...report.findings.map(findingBox));
}

function signedTime(ns) {
  if (ns === 0) return "0";
  return (ns < 0 ? "−" : "+") + time(Math.abs(ns));
}

// It shows "1,024 → 16", or the one value if both runs have the same.
function beforeAndAfterColumn(title, key, show) {
  const showBoth = (_, { baseline, run }) =>
    baseline[key] === run[key] ? show(run[key]) : `${show(baseline[key])} → ${show(run[key])}`;
  return numberColumn(title, (change) => change.run[key], showBoth);
}

// The largest change comes first, and its bar reaches from the middle to the edge.
function changeTable(changes, subject, showName) {
  const largest = Math.max(Math.abs(changes[0]?.change_ns ?? 0), 1);
  const changeBar = (ns) => {
    const piece = element("i", ns < 0 ? "quicker" : "slower");
    piece.style.width = percent(Math.abs(ns) / 2, largest);
    return element("div", "bar change", piece);
  };
  return table(changes, [
    codeColumn(subject, field("name"), showName),
    numberColumn("Change", field("change_ns"), signedTime),
    barColumn("", field("change_ns"), changeBar),
    beforeAndAfterColumn("Time", "time_ns", time),
    beforeAndAfterColumn("Calls", "calls", grouped),
    beforeAndAfterColumn("Bytes", "bytes", bytes),
  ]);
}

// A file that had another path in the baseline shows that too.
function changedFile(path, { baseline_name: oldPath }) {
  const node = shortPath(path);
  if (oldPath !== null && oldPath !== path) {
    node.append(element("small", "", "was ", shortPath(oldPath)));
  }
  return node;
}

function drawComparison() {
  const section = $("#comparison-section");
  const comparison = report.comparison;
  section.hidden = comparison === null;
  if (section.hidden) return;

  const before = comparison.baseline.duration_ns;
  const after = report.run.duration_ns;
  const subtitle = `${time(before)} → ${time(after)} (${signedTime(after - before)})`;
  section.querySelector("small").textContent = subtitle;

  const command = element("code", "", comparison.baseline.command);
  const verdictClass = comparison.complete ? "status whole" : "status cut";
  const changedComps = comparison.by_comp
    .filter((change) => change.change_ns !== 0)
    .map((change) => `${change.name} ${signedTime(change.change_ns)}`);
  const byComp = changedComps.join(", ") || "no change";
  const measure = comparison.times_are_means ? "means" : "sums";
  section.append(
    element("p", "", command, " ", element("span", verdictClass, comparison.verdict)),
    element("p", "faint", `Times are ${measure} over the processes. By comp: ${byComp}.`),
    changeTable(comparison.functions, "Function", String),
    changeTable(comparison.files, "File", changedFile),
  );
}

const nounsByPathType = { file: "file", folder: "folder", missing: "missing path" };

function countedPaths(count, type) {
  return `${grouped(count)} ${nounsByPathType[type]}${count === 1 ? "" : "s"}`;
}

// "12 files, 3 folders"
function countsByType(groups) {
  const parts = [];
  for (const type of Object.keys(nounsByPathType)) {
    const count = sum(groups.filter((group) => group.type === type), field("count"));
    if (count !== 0) parts.push(countedPaths(count, type));
  }
  return parts.join(", ");
}

// "4 files, one each", "shared by 4", "1 folder"
function sharingOf({ count, type, sharing, processes }) {
  const parts = count === 1 && type === "file" ? [] : [countedPaths(count, type)];
  if (sharing === "per-process") parts.push(count === processes ? "one each" : "not shared");
  if (sharing === "shared") parts.push(`shared by ${grouped(processes)}`);
  return parts.join(", ");
}

function fileTable(groups) {
  const functionsOf = (group) => group.functions.map(field("function")).filter(Boolean).join(", ");
  return table(groups, [
    codeColumn("File", field("path"), shortPath),
    textColumn("Sharing", sharingOf),
    ...byteColumns,
    numberColumn("Requests", (group) => group.reads.calls + group.writes.calls, grouped),
    numberColumn("Metadata", (group) => group.metadata.calls, grouped),
    numberColumn("Time", field("time_ns"), time),
    numberColumn("Bandwidth", field("bytes_per_second"), bandwidth),
    codeColumn("Functions", functionsOf, (names) => withTitle(element("span", "", names), names)),
  ]);
}

function drawFiles() {
  const section = $("#files-section");
  section.hidden = report.file_groups.length === 0;
  const prominent = report.file_groups.filter((group) => group.prominent);
  const others = report.file_groups.filter((group) => !group.prominent);
  if (prominent.length !== 0) section.append(fileTable(prominent));
  if (others.length === 0) return;

  const count = countsByType(others);
  const cost = time(sum(others, field("time_ns")));
  const summary = `Libraries, imports, system files and others: ${count}, in ${cost}`;
  section.append(element("details", "", element("summary", "faint", summary), fileTable(others)));
}

// The two bars of one bucket, such as "1K-10K", above its upper bound.
function bucketBox(bucket, reads, writes, largestCount) {
  const barOf = (direction, count) => {
    const bar = element("i", direction);
    bar.style.height = count === 0 ? "0" : `max(2px, ${percent(count, largestCount)})`;
    return bar;
  };
  const pair = element("div", "pair", barOf("read", reads), barOf("write", writes));
  const upperBound = bucket.split("-")[1];
  const label = element("small", "", upperBound ? `≤${upperBound}` : bucket);
  const tipLines = () => [`${grouped(reads)} reads`, `${grouped(writes)} writes`];
  return withTip(element("div", "", pair, label), `${bucket} bytes`, tipLines);
}

function requestsLegend(direction, { calls, sequential }) {
  let text = `${grouped(calls)} ${direction}s`;
  if (calls !== 0 && sequential !== null) text += `, ${percent(sequential, calls)} sequential`;
  return element("span", "", element("i", `swatch ${direction}`), text);
}

function drawRequestSizes() {
  const { buckets, reads, writes } = report.request_sizes;
  $("#sizes-section").hidden = reads.calls + writes.calls === 0;
  const largestCount = Math.max(...Object.values(reads.sizes), ...Object.values(writes.sizes));
  for (const bucket of buckets) {
    const readCount = reads.sizes[bucket] ?? 0;
    const writeCount = writes.sizes[bucket] ?? 0;
    $("#sizes").append(bucketBox(bucket, readCount, writeCount, largestCount));
  }
  $("#sizes-legend").append(requestsLegend("read", reads), requestsLegend("write", writes));
}
