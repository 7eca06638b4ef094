// Times, or the simulated GPU's counts, along an axis.

const SHAPES = ["M-4 0a4 4 0 1 0 8 0a4 4 0 1 0 -8 0", "M-3.5 -3.5h7v7h-7z", "M0 -5l4.5 8h-9z", "M0 -5l5 5l-5 5l-5 -5z",
  "M0 5l4.5 -8h-9z", "M-5 0l8 -4.5v9z"];
const LETTER = 6.6; // the width of one in a tick's label

// A view has a title, and `of` for a point's value. With `spans`, that also converts its interval.
function measuresOf(points) {
  const [first] = points;
  const hasElements = points.every((p) => p.elements > 0);
  const isPerElement = hasElements && (isCounted(first) || (first.axis !== "workers" && distinct(points, (p) => p.elements).length > 1));
  const each = isPerElement ? " per element" : "";
  const share = (p, value) => (isPerElement ? value / p.elements : value);
  if (isCounted(first)) {
    const views = [
      { title: `instructions${each}`, of: share, spans: true },
      { title: `CAS retries${each}`, of: (p) => (p.retries == null ? null : share(p, p.retries)) },
      { title: "atomics per address", of: (p) => (p.atomics == null ? null : p.atomics / Math.max(p.addresses, 1)) },
    ];
    return points.some((p) => p.atomics) ? views : views.slice(0, 1);
  }
  if (first.unit === "metric") return [{ title: `printed time${each}`, of: share, spans: true }];
  const [factor, unit] = timeUnit(Math.min(...points.map((p) => share(p, p.median))));
  const time = { title: `time${each} (${unit})`, of: (p, value) => factor * share(p, value), spans: true };
  const rate = { title: "GPts/s", of: (p, value) => p.elements / value / 1e9, spans: true };
  return hasElements && ["stencil", "wave"].includes(first.op) ? [rate, time] : [time];
}

// Numbers run in the direction in which they were given, so that a cliff climbs to the right.
function axisScale(labels) {
  const numbers = labels.map(Number);
  const isNumeric = numbers.every(Number.isFinite) && new Set(numbers).size === labels.length && labels.length > 1;
  const [least, most] = [Math.min(...numbers), Math.max(...numbers)];
  const isLog = isNumeric && least > 0 && most >= 8 * least;
  const warp = isLog ? Math.log : Number;
  const [from, to] = (numbers[0] === most ? [most, least] : [least, most]).map(warp);
  const at = isNumeric
    ? (label) => 0.05 + (0.9 * (warp(Number(label)) - from)) / (to - from)
    : (label) => (labels.indexOf(label) + 0.5) / labels.length;
  const width = FRAME.right - FRAME.left;
  const room = Math.max(5, Math.floor(width / labels.length / LETTER) - 1);
  const text = (label) => (isNumeric ? figure(Number(label)) : label.length > room ? `${label.slice(0, room - 1)}…` : label);
  const ticks = [];
  for (const [place, label] of labels.map((l) => [at(l), text(l)]).sort((a, b) => a[0] - b[0])) {
    const last = ticks.at(-1);
    if (!last || (place - last[0]) * width >= LETTER * ((label.length + last[1].length) / 2 + 1)) ticks.push([place, label]);
  }
  return { at, ticks, isNumeric, isLog };
}

// The times that perfect scaling from the fewest workers would give.
function idealOf({ points }) {
  if (points[0].axis !== "workers" || points[0].rival || points[0].efficiency == null) return [];
  const base = points.reduce((a, b) => (b.workers < a.workers ? b : a));
  const size = (p) => (!p.weak ? 1 : p.elements ? p.elements / base.elements : p.workers / base.workers);
  return points.map((p) => ({ ...p, median: (base.median * size(p) * base.workers) / p.workers }));
}

const hasFailed = (p) => p.gates.some((gate) => gate.verdict === "fail");
const failures = (points) => `failed: ${distinct(points.flatMap((p) => p.gates).filter((g) => g.verdict === "fail"), (g) => g.kind).join(", ")}`;
const symbol = (curve, x, y, tip) =>
  svg("path.point", { d: SHAPES[curve.style], transform: `translate(${x} ${y})` }, tip && svg("title", tip));
const styled = (curve, ...marks) => svg(`g.curve.tint${curve.style}${curve.points[0].rival ? ".rival" : ""}`, marks);

function curveMarks(curve, view, scale, x, y) {
  const height = (p, key = "median") => y(view.of(p, p[key]));
  const course = (points, key) => points.map((p) => [x(p.x), height(p, key)]);
  const points = curve.points.filter((p) => Number.isFinite(view.of(p, p.median)));
  const sure = points.filter((p) => view.spans && p.low != null && Number.isFinite(view.of(p, p.low)));
  const band = [...course(sure, "low"), ...course(sure, "high").reverse()];
  const tip = (p) => `${curve.name}, ${p.axis}=${p.x}: ${figure(view.of(p, p.median))}`;
  return [
    styled(
      curve,
      trace("ideal", course(idealOf(curve))),
      scale.isNumeric && [svg("polygon.band", { points: band.join(" ") }), trace("line", course(points))],
      sure.map((p) => svg("path.whisker", { d: `M${x(p.x)} ${height(p, "low")}V${height(p, "high")}` })),
      points.map((p) => symbol(curve, x(p.x), height(p), tip(p))),
    ),
    points.filter(hasFailed).map((p) => mark("beyond", x(p.x), height(p) - 11, failures([p]))),
  ];
}

function curvePlot(curves, view, scale) {
  const points = curves.flatMap((curve) => [...curve.points, ...idealOf(curve)]);
  const values = points
    .flatMap((p) => [p.median, p.low, p.high].filter((v) => v != null).map((v) => view.of(p, v)))
    .filter(Number.isFinite);
  const most = Math.max(0, ...values);
  const isLog = most > 10 * Math.min(...values.filter((v) => v > 0));
  const axes = {
    x: scale,
    y: isLog ? snugLogScale(values) : linearScale(most),
    xTitle: points[0].axis + (scale.isLog ? " (log)" : ""),
    yTitle: view.title + (isLog ? ", log" : ""),
  };
  // Side by side in a category, so that one interval hides no other.
  const shift = (i) => (scale.isNumeric ? 0 : (i - (curves.length - 1) / 2) * Math.min(9, 50 / curves.length));
  return plot(axes, (x, y) => curves.map((curve, i) => curveMarks(curve, view, scale, (label) => x(label) + shift(i), y)));
}

function valuesTable(curves, view) {
  const columns = [
    [curves[0].points[0].axis, (p) => p.x],
    [view.title, (p) => figure(view.of(p, p.median))],
    ["95% interval", (p) => (view.spans && p.low != null ? [p.low, p.high].map((v) => view.of(p, v)).sort((a, b) => a - b).map(figure).join(" to ") : "")],
    ["efficiency", (p) => figure(p.efficiency)],
    ["relative cost", (p) => figure(p.cost)],
    ["surface / volume", (p) => figure(p.surface_to_volume)],
  ].filter(([, of]) => curves.some((curve) => curve.points.some(of)));
  const one = ({ name, points }) => [
    html("p", html("b", name)),
    table("table.rows", columns.map(([heading]) => heading), points.map((p) => columns.map(([, of]) => of(p)))),
  ];
  return html("details.values", html("summary", "Values"), curves.map(one));
}

function curveCards(points) {
  const scale = axisScale(distinct(points, (p) => p.x));
  const groups = groupsOf(points, "curve").map((own) => own.sort((a, b) => scale.at(a.x) - scale.at(b.x)));
  const { common, names } = namesOf(groups.map(([p]) => p));
  const curves = groups
    .flatMap((own, style) => [
      { points: own, style, name: names[style] },
      { points: baselineOf(own), style, name: `${names[style]} ${BASELINE}` },
    ])
    .filter((curve) => curve.points.length);
  const stroke = (name) => trace(name, [[0, 6], [20, 6]]);
  const key = () => legend([
    ...curves.map((curve) => [styled(curve, stroke("line"), symbol(curve, 10, 6)), curve.name]),
    curves.some((curve) => idealOf(curve).length) && [stroke("ideal"), "ideal scaling"],
    points.some(hasFailed) && ["beyond", failures(points)],
  ]);
  const kind = isCounted(points[0]) ? "simulated " : "";
  return measuresOf(points).map((view) =>
    card("timed", joined([common, kind + view.title], ": "), curvePlot(curves, view, scale), key(), valuesTable(curves, view)));
}
