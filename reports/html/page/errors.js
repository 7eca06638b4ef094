// The ulp histogram, and errors against length and condition number with their bounds.

// As in the store: bin 0 is up to half an ulp, bin k up to 2^(k - 1), and this one the rest.
const LAST_BIN = 65;

function binLabel(bin) {
  if (bin === LAST_BIN) return "more";
  if (bin <= 10) return bin === 0 ? "½" : String(2 ** (bin - 1));
  return `2${String(bin - 1).replace(/\d/g, (digit) => "⁰¹²³⁴⁵⁶⁷⁸⁹"[digit])}`;
}

function histogramCard({ census: [census], result }) {
  const counts = JSON.parse(census?.histogram ?? "[]");
  const total = counts.reduce((sum, number) => sum + number, 0);
  if (!total) return null;
  const used = counts.findLastIndex((number, bin) => number && bin < LAST_BIN);
  const bins = Array.from({ length: Math.max(used + 1, 5) }, (_, bin) => bin);
  if (counts[LAST_BIN]) bins.push(LAST_BIN);
  const x = bandScale(bins.map(binLabel), bins.length > 9 ? 7 : 9);
  const y = logScale([1, ...counts.filter(Boolean)], 0.08);
  const width = (0.84 * (FRAME.right - FRAME.left)) / bins.length;
  const bar = (X, Y) => (bin, place) =>
    counts[bin] > 0 &&
    svg(
      "rect.bar",
      { x: X(place) - width / 2, y: Y(counts[bin]), width, height: FRAME.bottom - Y(counts[bin]) },
      svg("title", `${counted(counts[bin], "element")}: ${bin === LAST_BIN ? "" : "up to "}${binLabel(bin)} ulp`),
    );
  return card(
    "histogram",
    "Ulp errors",
    plot({ x, y, xTitle: "error, up to (ulp)", yTitle: "elements" }, (X, Y) => bins.map(bar(X, Y))),
    caption(
      `${counted(total, "element")}${census.patterns > 1 ? " of the pattern with the largest error" : ""}.`,
      " Up to ½ ulp is correctly rounded.",
      counts[LAST_BIN] > 0 && " “more” holds wrong NaNs and infinities too.",
      result.missed_zeros > 0 &&
        ` Left out: ${count(result.missed_zeros)} that should be exactly 0, and are not.`,
    ),
  );
}

function pointsOf(curves, c, name) {
  const row = curves.get(c.result_id)?.find((curve) => curve.name === name);
  const points = JSON.parse(row?.data ?? "[]");
  return points.map(([x, error, bound, element, beyond]) => ({ x, error, bound, element, beyond, c }));
}

// As within a case: for each range of x, the largest error, but any beyond its bound comes first.
function pooled(points) {
  const outranks = (a, b) => (a.beyond === b.beyond ? a.error > b.error : a.beyond);
  const binOf = ({ x }) => (x < 2 ** 24 ? Math.floor(Math.log2(x)) : 18 + Math.floor(Math.log2(x) / 4));
  return [...grouped(points, binOf).values()]
    .map((bin) => bin.reduce((kept, point) => (outranks(point, kept) ? point : kept)))
    .sort((a, b) => a.x - b.x);
}

const CURVES = {
  length: {
    title: "Error against length",
    xTitle: "terms in the group",
    yTitle: (c) => `error ÷ ${{ prod: "|product|", mean: "mean |term|" }[c.reduce] ?? "Σ |term|"}`,
  },
  condition: {
    title: "Error against condition number",
    xTitle: "condition number, Σ |term| ÷ |Σ term|",
    yTitle: () => "error (ulp)",
  },
};

function drawCurve(points, suffix, X, Y) {
  const tip = (p) =>
    `out[${p.element}] of case ${p.c.case_id}: at ${figure(p.x)}, error ${figure(p.error)}, bound ${figure(p.bound)}`;
  return [
    // A line through the others' bounds would pass under this case's points, which it does not bind.
    !suffix && trace("bounds", points.map((p) => [X(p.x), Y(p.bound)])),
    points.map((p) => mark(`bound${suffix}`, X(p.x), Y(p.bound), tip(p))),
    points.map((p) => mark(`${p.beyond ? "beyond" : "dot"}${suffix}`, X(p.x), Y(p.error), tip(p))),
  ];
}

// `alike` lists the other cases of the same kernel, platform, types and reduction.
function curveCard(name, c, alike, curves, ulpLimit) {
  const own = pointsOf(curves, c, name);
  if (!own.length) return null;
  const sources = alike.map((other) => pointsOf(curves, other, name)).filter((points) => points.length);
  const others = pooled(sources.flat());
  const all = [...own, ...others];
  const { title, xTitle, yTitle } = CURVES[name];
  const x = logScale(all.map((p) => p.x));
  const limits = name === "condition" && ulpLimit != null ? [ulpLimit] : [];
  const y = logScale([...all.flatMap((p) => [p.error, p.bound]), ...limits]);
  return card(
    name,
    title,
    plot({ x, y, xTitle, yTitle: yTitle(c) }, (X, Y) => [
      limits.map((limit) => svg("path.onset", { d: `M${FRAME.left} ${Y(limit)}H${FRAME.right}` })),
      drawCurve(others, ".other", X, Y), drawCurve(own, "", X, Y)]),
    legend([
      ["dot", "this case"],
      ["bound", "its bound"],
      sources.length && ["dot.other", `${counted(sources.length, "other case")} of ${c.dtype} ${c.reduce}`],
      sources.length && ["bound.other", "their bounds"],
      limits.length && [svg("path.onset", { d: "M0 6h20" }), "ulp limit"],
      all.some((p) => p.beyond) && ["beyond", "beyond its bound"],
    ]),
    caption("Each point is the worst element in its range, with that element's bound. Controls and probes are not drawn."),
  );
}
