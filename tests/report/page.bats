# The page, as headless Chromium draws it.
load ../helpers
load report

setup() { cd "$BATS_TEST_TMPDIR" || return; }

# seen SCRIPT: runs the body of an async function in page.html, and prints what it returns.
seen() {
  {
    echo '<script>const errors = []; onerror = (error) => errors.push(error);</script>'
    cat page.html
    cat <<END
<script>
const texts = (selector) =>
  [...document.querySelectorAll(selector)].map((node) => node.textContent);
const frame = (name) =>
  [...document.querySelectorAll(".frame")].find((node) => node.firstChild.data === name);
const click = (node) =>
  new Promise((done) => { addEventListener("hashchange", done); node.click(); });
(async () => { $1 })().catch(String).then((result) => document.body.replaceChildren(
  "SEEN " + encodeURIComponent(JSON.stringify(errors.length ? errors : result))));
</script>
END
  } >driven.html
  timeout 120 chromium --headless --no-sandbox --disable-gpu --user-data-dir="$PWD/profile" \
    --no-proxy-server \
    --host-resolver-rules='MAP * ~NOTFOUND' --virtual-time-budget=5000 --dump-dom \
    "$PWD/driven.html" 2>browser.log |
    sed -n 's/.*<body>SEEN \([^<]*\).*/\1/p' |
    python3 -c 'import sys, urllib.parse as p; print(p.unquote(sys.stdin.read()))'
}

@test "the page shows the verdict, ranks and coverage, and its flame graph zooms" {
  play 2.2.0 tree 1 0 2
  play 2.2.0 tree 3 1 2
  dft-report t --source "$REPO/tests/report/known" --html page.html
  refute_contains "$(cat page.html)" http:
  refute_contains "$(cat page.html)" https:
  assert_equal "$(seen '
    const before = parseFloat(frame("save").style.width) < 100;
    await click(frame("save"));
    const zoomed = [frame("save").style.width, frame("worker") === undefined];
    await click(document.querySelector("#reset"));
    return [texts("#verdict b"), texts("#ranks-section .status"),
            texts("#coverage-section h2 small"), texts("#coverage-section .never").length,
            before, zoomed, frame("worker") !== undefined];')" \
    '[["✓ Complete, but bytes are a lower bound"],["whole","whole"],'\
'["5 of 10 annotations fired"],5,true,["100%",true],true]'
}

@test "names stay text, and a fault is shown" {
  tag="</script><img src=x onerror=alert(1)><!--<script>{{report}}"
  play 2.2.0 "TAG=$tag" tag 1 0 2
  run dft-report t --html page.html
  assert_status 1
  assert_equal "$(seen '
    return [document.images.length, texts("#verdict b"), texts(".diagnostic b"),
            texts("#functions-section td").filter((text) => text.includes("img"))];')" \
    "[0,[\"✕ Incomplete\"],[\"missing-ranks\"],[\"$tag\"]]"
}

@test "the page shows findings, files, the timeline and the comparison" {
  cp "$REPO/tests/report/patterns/patterns.c" .
  DFTRACER_ROOT=$WHEELS/2.2.0 dft-cc --annotate mpicc.openmpi patterns.c -o patterns
  dft-probe run --out before -- ./patterns fine
  dft-probe run --out t -- ./patterns small-writes
  dft-report t --baseline before --html page.html
  assert_equal "$(seen '
    const heat = document.querySelector("#heat");
    const pixels = heat.getContext("2d").getImageData(0, 0, heat.width, heat.height).data;
    return [texts(".finding .name"), texts(".finding code")[0],
            texts("#files-section td")[0].endsWith("/part.0"), pixels.some(Boolean),
            texts("#phases .write").length > 0, texts("#sizes-legend span")[1],
            texts("#comparison-section td")[0]];')" \
    '[["small-requests"],"write_small",true,true,true,"100,002 writes, 100.0% sequential","write"]'
}
