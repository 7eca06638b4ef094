// A grid's error maps with their seams, and its drift over the steps.

// The letters of a map are described in verifier/plots/map.h.
const levelOf = (letter) => letter.toLowerCase().charCodeAt(0) - 97;
const isLevel = (letter) => /[a-z]/i.test(letter);
const isMarked = (letter) => /[A-Z?]/.test(letter);

// Each view names the axes that run down and across it, and for three axes the one it looks along.
function viewsOf(map) {
  const counts = map.shape.map((side, axis) => Math.ceil(side / map.span[axis]));
  const views = [[[null, 0]], [[0, 1]], [[1, 2, 0], [0, 2, 1], [0, 1, 2]]][map.shape.length - 1];
  let start = 0;
  return views.map(([down, across, along]) => {
    const rows = Array.from({ length: counts[down] ?? 1 }, () =>
      map.tiles.slice(start, (start += counts[across])),
    );
    return { down, across, along, rows };
  });
}

function tileLook(letter, faintest) {
  if (letter === "!") return { class: "tile special" };
  const strength = letter === "?" ? 0 : 1 - levelOf(letter) / Math.max(isMarked(letter) ? faintest.marked : faintest.any, 1);
  const least = isMarked(letter) ? 0.45 : 0.16;
  return {
    class: isMarked(letter) ? "tile marked" : "tile",
    "fill-opacity": (least + (1 - least) * strength).toFixed(2),
  };
}

// A cell's number labels its middle.
function cellScale(side, tickCount, downwards) {
  const { at, ticks } = wholeScale(-0.5, side - 0.5, tickCount);
  const turn = (share) => (downwards ? 1 - share : share);
  return { at: (edge) => turn(at(edge - 0.5)), ticks: ticks.map(([share, label]) => [turn(share), label]) };
}

const seam = (d) => [svg("path.under-seam", { d }), svg("path.seam", { d })];

function drawView(map, { down, across, along, rows }, faintest) {
  const [height, width] = [map.shape[down] ?? 1, map.shape[across]];
  const [tall, wide] = [map.span[down] ?? 1, map.span[across]];
  const share = Math.min(Math.max(height / width, 0.3), 0.85);
  const bottom = FRAME.top + (down == null ? 56 : share * (FRAME.right - FRAME.left));
  const box = { ...FRAME, bottom, height: bottom + 42 };
  const x = cellScale(width, 6, false);
  const y = { ...cellScale(height, Math.ceil(share * 7), true), ...(down == null && { ticks: [] }) };
  const xTitle = `axis ${across} (cell)${along == null ? "" : `; largest along axis ${along}`}`;
  const yTitle = down == null ? "error" : `axis ${down} (cell)`;
  return plot({ x, y, xTitle, yTitle, box, grid: false }, (X, Y) => [
    rows.map((letters, row) =>
      [...letters.matchAll(/([^.])\1*/g)].map(({ 0: run, index }) => {
        const [left, right] = [X(index * wide), X(Math.min((index + run.length) * wide, width))];
        const [top, foot] = [Y(row * tall), Y(Math.min((row + 1) * tall, height))];
        return svg("rect", { x: left, y: top, width: right - left, height: foot - top, ...tileLook(run[0], faintest) });
      }),
    ),
    svg("rect.axis", { x: X(0), y: Y(0), width: X(width) - X(0), height: Y(height) - Y(0) }),
    map.seams[across]?.map((cut) => seam(`M${X(cut)} ${Y(0) - 6}V${Y(height)}`)),
    map.seams[down]?.map((cut) => seam(`M${X(0)} ${Y(cut)}H${X(width) + 6}`)),
  ]);
}

function mapLegend(map, faintest, markedMeans) {
  const letters = [...new Set(map.tiles)];
  const swatch = (letter) => svg("rect", { width: 20, height: 12, ...tileLook(letter, faintest) });
  const limit = (letter) => figure(Number((2 ** (map.top - levelOf(letter) * map.step)).toPrecision(2)));
  const ends = (some) => [...new Set([some[0], some[some.length >> 1], some.at(-1)])].filter(Boolean);
  const levels = letters.filter(isLevel).sort();
  return legend([
    ...ends(levels.filter(isMarked)).map((letter) => [swatch(letter), `${markedMeans}, under ${limit(letter)}`]),
    letters.includes("?") && [swatch("?"), `${markedMeans}, by 0`],
    ...ends(levels.filter((letter) => !isMarked(letter))).map((letter) => [swatch(letter), `under ${limit(letter)}`]),
    letters.includes("!") && [swatch("!"), "NaN or infinite"],
    letters.includes(".") && [svg("rect.axis", { x: 0.5, y: 0.5, width: 19, height: 11 }), "none"],
    map.seams.some((cuts) => cuts?.length) && [svg("path.seam", { d: "M0 6h20" }), "seam"],
  ]);
}

function mapTitle(contrast) {
  const { shows, output, step, after_step: after } = contrast;
  const when = step - after > 1 ? `between steps ${after + 1} and ${step}` : `at step ${step}`;
  if (shows === "drift") return `Error map: ${output} after ${counted(step, "step")}, against the exact field`;
  return `Error map: ${output} ${shows === "error" ? "is first wrong" : "first differs between repetitions"} ${when}`;
}

function seamsText(map) {
  if (map.seams.includes(null)) return " An axis has too many seams to draw.";
  return map.seams.some((cuts) => cuts.length) ? "" : " No seams are drawn: no partition was given, or found to fit.";
}

function mapCard(contrast, map) {
  const levels = [...new Set(map.tiles)].filter(isLevel);
  const lowest = (letters) => Math.max(0, ...letters.map(levelOf));
  const faintest = { any: lowest(levels), marked: lowest(levels.filter(isMarked)) };
  return card(
    map.shape.length === 3 ? "wide.map" : "map",
    mapTitle(contrast),
    contrast.detail && html("p", contrast.detail),
    html("div.views", viewsOf(map).map((view) => drawView(map, view, faintest))),
    mapLegend(map, faintest, contrast.shows === "error" ? "wrong" : "differs"),
    caption(
      `Absolute differences: L1 ${figure(contrast.l1)}, L2 ${figure(contrast.l2)}, largest ${figure(contrast.max)}.`,
      map.probe > 0 && " This is a probe's field, not that of the case's input.",
      map.span.some((cells) => cells > 1) && ` A tile shows the largest of ${map.span.join(" × ")} cells.`,
      seamsText(map),
    ),
  );
}

// The last step's map would only repeat that of an error at the same step.
function mapCards({ contrasts, plots }) {
  const wrong = contrasts.find((c) => c.shows === "error" && !plots.get("error")?.probe);
  const repeats = (c) => c.shows === "drift" && c.step === wrong?.step && c.l2 === wrong.l2;
  const shown = contrasts.filter((c) => plots.has(c.shows) && !repeats(c));
  // Seams are found from wrong or varying cells, and then hold for the last step too.
  const mapOf = (c) => ({ ...plots.get(c.shows), seams: plots.get(c.shows === "drift" ? shown[0].shows : c.shows).seams });
  return shown.map((c) => mapCard(c, mapOf(c)));
}

function driftCard({ contrasts, plots }) {
  const points = (plots.get("steps") ?? []).map(([step, max, rms, cells]) => ({ step, max, rms, cells }));
  if (points.length < 2) return null;
  const last = points.at(-1);
  const sampled = points.find((p) => p.cells < last.cells);
  const wrong = contrasts.find((c) => c.shows === "error" && !plots.get("error")?.probe);
  const x = wholeScale(0, last.step * 1.03);
  const y = logScale(points.flatMap((p) => [p.max, p.rms]));
  const series = (key, shape, X, Y) => [
    trace(`course.${key}`, points.map((p) => [X(p.step), Y(p[key])])),
    points.map((p) =>
      mark(`${shape}${p.cells < last.cells ? ".hollow" : ""}`, X(p.step), Y(p[key]), `step ${p.step}: ${figure(p[key])}`),
    ),
  ];
  return card(
    "drift",
    "Drift over the steps",
    plot({ x, y, xTitle: "step", yTitle: "absolute error" }, (X, Y) => [
      wrong && svg("path.onset", { d: `M${X(wrong.step)} ${FRAME.top}V${FRAME.bottom}` }),
      series("rms", "square", X, Y),
      series("max", "dot", X, Y),
    ]),
    legend([
      ["dot", "largest"],
      ["square", "root mean square"],
      sampled && ["dot.hollow", `on a sample of ${count(sampled.cells)} of ${count(last.cells)} cells`],
      wrong && [svg("path.onset", { d: "M10 0v12" }), "first wrong"],
    ]),
    caption("Only the marked steps were measured. Where patterns differ, each shows the farthest that was followed."),
  );
}
