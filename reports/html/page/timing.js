// A run of `time`: which points share a plot, and what they are called.

const MOST_CURVES = 6;

const isCounted = (p) => p.unit === "instructions";
const distinct = (items, valueOf) => [...new Set(items.map(valueOf))];
const groupsOf = (items, ...keys) => [...grouped(items, (p) => JSON.stringify(keys.map((key) => p[key]))).values()];

// The factor and the name of the unit in which `seconds` is at least 1.
function timeUnit(seconds) {
  const units = [[1, "s"], [1e3, "ms"], [1e6, "µs"], [1e9, "ns"]];
  return units.find(([factor]) => seconds * factor >= 1) ?? units.at(-1);
}

function amount(value, p) {
  if (p.unit !== "seconds") return figure(value);
  const [factor, unit] = timeUnit(value);
  return `${figure(value * factor)} ${unit}`;
}

const interval = (p) => (p.low == null ? "" : `${amount(p.low, p)} to ${amount(p.high, p)}`);

// The words that all the points' series have, and a name for each from the rest.
function namesOf(points) {
  const words = points.map((p) => [p.kernel, ...p.series.slice(p.kernel.length).split(" ")]);
  const common = words[0].filter((word) => words.every((own) => own.includes(word)));
  const rests = words.map((own, i) => joined(own.filter((word) => !common.includes(word))) || points[i].kernel);
  const isAmbiguous = (p, i) => points.some((q, j) => rests[j] === rests[i] && q.input !== p.input);
  return {
    common: joined(common),
    names: points.map((p, i) => joined([rests[i], isAmbiguous(p, i) && p.input, p.rival && "(against)"])),
  };
}

// The store has no samples of a baseline, but a gate has the ratio to it.
function baselineOf(points) {
  return points.flatMap((p) => {
    const gate = p.gates.find((g) => g.kind === "regression" && g.base == null && g.value > 0);
    const unknown = { low: null, high: null, samples: null, retries: null, atomics: null };
    const derived = { speedup: null, efficiency: null, cost: null, gates: [], rival: 1 };
    return gate ? [{ ...p, ...unknown, ...derived, median: p.median / gate.value }] : [];
  });
}

const BASELINE = "(baseline, from the ratio)";

// Divides a family's points until no plot has too many curves.
function divided(points, keys = ["reduce", "dtype", "workers", "options", "kernel", "curve"]) {
  if (distinct(points, (p) => p.curve).length <= MOST_CURVES) return [points];
  const curves = groupsOf(points, "curve");
  if (keys[0] === "curve")
    return [...grouped(points, (p) => Math.floor(curves.findIndex(([q]) => q.curve === p.curve) / MOST_CURVES)).values()];
  const cutsCurves = curves.some((curve) => distinct(curve, (p) => p[keys[0]]).length > 1);
  return (cutsCurves ? [points] : groupsOf(points, keys[0])).flatMap((part) => divided(part, keys.slice(1)));
}

function familyCards(points) {
  const along = groupsOf(points.filter((p) => p.axis), "axis").flatMap((family) => divided(family));
  const alone = groupsOf(points.filter((p) => !p.axis), "dtype", "reduce", "input", "params", "coordinates");
  return [along.map(curveCards), alone.map(costCard)];
}

function showTiming(points) {
  const section = (family) => html(
    "section",
    html("h2", family[0].op ? family[0].title : joined(["The time", family[0].title], ", ")),
    isCounted(family[0]) &&
      html("p.notice.simulated", html("b", "Simulated counts, not times."), " They show the work that a kernel does, and not how long hardware takes over it."),
    html("div.plots", familyCards(family)),
  );
  fill(byId("timing"), groupsOf(points, "title", "unit").map(section));
}
