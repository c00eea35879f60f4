// The flame graph, with callers on top. The frame that is zoomed into is kept in the page's
// address, so that the back button and links work.

const frames = report.tree.filter((frame) => !frame.aside);
const rootFrame = frames[0];
const frameHeight = 32;

// The root's parent is null, which gives undefined.
const callerOf = (frame) => frames[frame.parent];

// Gives each frame its `index`, and its `left` edge in nanoseconds. The frames are in reading
// order, so a frame's callees follow it, and one pass lays them all out.
function layOutFrames() {
  frames.forEach((frame, index) => {
    const caller = callerOf(frame);
    frame.index = index;
    frame.left = caller ? caller.nextCalleeLeft : 0;
    frame.nextCalleeLeft = frame.left;
    if (caller) caller.nextCalleeLeft += frame.inclusive_ns;
  });
}

function zoomTo(frame) {
  location.hash = frame.index;
}

function zoomedFrame() {
  return frames[parseInt(location.hash.slice(1), 10)] ?? rootFrame;
}

function frameTipLines(frame) {
  const isCall = frame !== rootFrame;
  const facts = [frame.category, frame.comp, isCall && `${grouped(frame.calls)} calls`];
  const share = percent(frame.inclusive_ns, rootFrame.inclusive_ns);
  return [
    facts.filter(Boolean).join(" · "),
    `inclusive ${time(frame.inclusive_ns)} (${share})`,
    isCall && `exclusive ${time(frame.exclusive_ns)}`,
    ...byteLines(frame),
  ];
}

// `left` and `width` are shares of the graph's width.
function frameButton(frame, left, width) {
  const pixelsForLetter = 7.6;
  const pixelsForTime = 85;
  const leastPixelsForText = 34;
  const pixels = width * $("#flame").clientWidth;
  const hasRoomForTime = pixels > pixelsForLetter * frame.qualified_name.length + pixelsForTime;
  const timeLabel = element("span", "", hasRoomForTime ? ` ${time(frame.inclusive_ns)}` : "");

  const button = element("button", "frame", frame.qualified_name, timeLabel);
  button.classList.toggle("intercepted", !frame.annotated && frame !== rootFrame);
  button.classList.toggle("narrow", pixels < leastPixelsForText);
  button.style.left = `${100 * left}%`;
  button.style.width = `${100 * width}%`;
  button.style.top = `${frame.depth * frameHeight}px`;
  button.onclick = () => zoomTo(frame);
  colouredAs(frame.counts_as, button);
  return withTip(button, frame.qualified_name, () => frameTipLines(frame));
}

// Marks the frames that match the search, and shows their time. A match inside another counts once.
function markMatches() {
  const wanted = $("#search").value.toLowerCase();
  let matched = 0;
  for (const frame of frames) {
    const caller = callerOf(frame);
    frame.matches = frame.qualified_name.toLowerCase().includes(wanted);
    frame.isBelowMatch = caller !== undefined && (caller.matches || caller.isBelowMatch);
    if (frame.matches && !frame.isBelowMatch) matched += frame.inclusive_ns;
  }
  const share = percent(matched, rootFrame.inclusive_ns);
  $("#matches").textContent = wanted ? `${time(matched)}, ${share}` : "";
}

// The zoomed frame and its callers at full width, and those of its callees that fill a pixel.
function visibleFrames(zoom) {
  const visible = [];
  for (let frame = zoom; frame; frame = callerOf(frame)) visible.push({ frame, left: 0, width: 1 });
  const narrowest = 1 / Math.max($("#flame").clientWidth, 600);
  for (const frame of frames.slice(zoom.index + 1)) {
    if (frame.depth <= zoom.depth) break;
    const left = (frame.left - zoom.left) / zoom.inclusive_ns;
    const width = frame.inclusive_ns / zoom.inclusive_ns;
    if (width >= narrowest) visible.push({ frame, left, width });
  }
  return visible;
}

function drawFrames() {
  markMatches();
  const zoom = zoomedFrame();
  const buttons = document.createDocumentFragment();
  let deepest = 0;
  for (const { frame, left, width } of visibleFrames(zoom)) {
    const button = frameButton(frame, left, width);
    button.classList.toggle("caller", frame.depth < zoom.depth);
    button.classList.toggle("unmatched", !frame.matches);
    buttons.append(button);
    deepest = Math.max(deepest, frame.depth);
  }
  $("#flame").replaceChildren(buttons);
  $("#flame").style.height = `${(deepest + 1) * frameHeight}px`;
  $("#reset").disabled = zoom === rootFrame;
  hideTip();
}

function drawFlameLegend() {
  const mostComps = 12;
  const legend = $("#legend");
  const comps = [...new Set(frames.slice(1).map(field("counts_as")))];
  legend.append(...comps.slice(0, mostComps).map((comp) => swatch(comp)));
  if (report.frames_left_out) {
    const text = `${grouped(report.frames_left_out)} deep or brief frames left out`;
    legend.append(element("span", "faint", text));
  }
  const striped = colouredAs("other", element("i", "swatch intercepted"));
  legend.append(element("span", "faint", striped, "library call"));
}

function drawFlameGraph() {
  $("#flame-section").hidden = rootFrame.inclusive_ns === 0;
  layOutFrames();
  drawFrames();
  drawFlameLegend();
  $("#search").oninput = drawFrames;
  $("#reset").onclick = () => zoomTo(rootFrame);
  addEventListener("hashchange", drawFrames);
  addEventListener("resize", drawFrames);
}
