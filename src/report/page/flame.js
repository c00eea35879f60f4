// The rows of report.tree come in reading order, so a frame's callees follow it and one pass lays them all out.
// The frame that is zoomed into is kept in the address, which makes the back button and links work.
const frames = report.tree.filter((frame) => !frame.aside);
const frameHeight = 32;
frames.forEach((frame, index) => {
  const caller = frames[frame.parent];
  frame.index = index;
  frame.left = frame.next = caller ? caller.next : 0;
  if (caller) caller.next += frame.inclusive_ns;
});

function frameButton(frame, left, width) {
  const pixels = width * $("#flame").clientWidth;
  const roomy = pixels > 7.6 * frame.qualified_name.length + 85;
  const kind = frame.annotated || frame.depth === 0 ? "frame" : "frame intercepted";
  const button = element("button", kind, frame.qualified_name, element("span", "", roomy ? ` ${time(frame.inclusive_ns)}` : ""));
  Object.assign(button.style, { left: `${100 * left}%`, width: `${100 * width}%`, top: `${frame.depth * frameHeight}px` });
  button.classList.toggle("narrow", pixels < 34);
  button.onclick = () => (location.hash = frame.index);
  return explain(filled(button, frame.counts_as), frame.qualified_name, () => [
    [frame.category, frame.comp, frame.depth && `${grouped(frame.calls)} calls`].filter(Boolean).join(" · "),
    `inclusive ${time(frame.inclusive_ns)} (${percent(frame.inclusive_ns, frames[0].inclusive_ns)})`,
    frame.depth && `exclusive ${time(frame.exclusive_ns)}`,
    frame.bytes_read && `read ${bytes(frame.bytes_read)}`,
    frame.bytes_written && `written ${bytes(frame.bytes_written)}`,
  ]);
}

function findFrames() {
  const wanted = $("#search").value.toLowerCase();
  let matched = 0;
  for (const frame of frames) {
    const caller = frames[frame.parent];
    frame.matches = frame.qualified_name.toLowerCase().includes(wanted);
    frame.belowMatch = caller !== undefined && (caller.matches || caller.belowMatch);
    if (frame.matches && !frame.belowMatch) matched += frame.inclusive_ns;
  }
  $("#matches").textContent = wanted ? `${time(matched)}, ${percent(matched, frames[0].inclusive_ns)}` : "";
}

function drawFlame() {
  const flame = $("#flame");
  const zoom = frames[parseInt(location.hash.slice(1), 10)] || frames[0];
  const buttons = document.createDocumentFragment();
  let deepest = 0;
  const add = (frame, left, width) => {
    const button = buttons.appendChild(frameButton(frame, left, width));
    button.classList.toggle("caller", frame.depth < zoom.depth);
    button.classList.toggle("unmatched", !frame.matches);
    deepest = Math.max(deepest, frame.depth);
  };
  findFrames();
  for (let frame = zoom; frame; frame = frames[frame.parent]) add(frame, 0, 1);
  const narrowest = 1 / Math.max(flame.clientWidth, 600);
  for (let index = zoom.index + 1; index < frames.length && frames[index].depth > zoom.depth; index++) {
    const width = frames[index].inclusive_ns / zoom.inclusive_ns;
    if (width >= narrowest) add(frames[index], (frames[index].left - zoom.left) / zoom.inclusive_ns, width);
  }
  flame.replaceChildren(buttons);
  flame.style.height = `${(deepest + 1) * frameHeight}px`;
  $("#reset").disabled = zoom.depth === 0;
  hideTip();
}

$("#flame-section").hidden = frames[0].inclusive_ns === 0;
$("#search").oninput = window.onhashchange = window.onresize = drawFlame;
$("#reset").onclick = () => (location.hash = 0);
drawFlame();
