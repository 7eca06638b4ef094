// The page's data: blocks of deflated JSON tables, each decoded when it is first needed.

// A table is a row of column names, and then its rows. block.h says how they repeat strings.
function objectsOf(table) {
  const [columns] = table;
  const hasText = columns.map(() => false);
  const strings = [];
  // Copies of one object share its layout, which an object that grows a key at a time loses.
  const blank = Object.fromEntries(columns.map((name) => [name, null]));
  return table.slice(1).map((row) => {
    const object = { ...blank };
    for (let i = 0; i < row.length; i++) {
      const value = row[i];
      if (value === null) continue;
      object[columns[i]] = hasText[i] && typeof value === "number" ? strings[value] : value;
      if (typeof value !== "string") continue;
      hasText[i] = true;
      strings.push(value);
    }
    return object;
  });
}

async function readBlock(name) {
  const binary = atob(byId(`data-${name}`).textContent);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const tables = await new Response(stream).json();
  for (const key of Object.keys(tables)) tables[key] = objectsOf(tables[key]);
  return tables;
}

function grouped(rows, keyOf) {
  const groups = new Map();
  for (const row of rows) {
    const key = keyOf(row);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(row);
  }
  return groups;
}

const GRAVITY = ["fail", "error", "xpass", "inconclusive", "xfail", "skip", "pass"];

// All that the overview needs: a short row for each case, the gravest first.
async function readIndex() {
  const index = await readBlock("index");
  const platforms = new Map(index.platforms.map((p) => [p.platform_id, p]));
  const changes = grouped(index.changes, (change) => change.result_id);
  const [limits] = index.limits;
  index.cases.forEach((c, place) => {
    c.part = Math.floor(place / limits.cases_in_part);
    c.platform = platforms.get(c.platform_id);
    c.changes = changes.get(c.result_id);
    c.rank = 2 * GRAVITY.indexOf(c.verdict) + (c.changes ? 0 : 1);
  });
  return {
    cases: index.cases.sort((a, b) => a.rank - b.rank || a.round - b.round || a.ordinal - b.ordinal),
    checks: index.checks.map((check) => check.name),
    runs: new Map(index.runs.map((run) => [run.run_id, run])),
    limits,
  };
}

// The rows of each table that belong to one case.
async function readCase(c) {
  const part = await readBlock(c.part);
  for (const key of Object.keys(part))
    part[key] = part[key].filter((row) => row.result_id === c.result_id);
  const plots = new Map(part.plots.map((plot) => [plot.name, JSON.parse(plot.data)]));
  return { ...part, result: part.results[0], plots };
}

// The curves have a block of their own, since a case's plot also shows those of others.
let curvesRead;

function readCurves() {
  curvesRead ??= readBlock("curves").then(({ curves }) => grouped(curves, (row) => row.result_id));
  return curvesRead;
}

// The points that were timed, each with its title, the name of its series and its gates.
async function readTimings() {
  const { points, names, gates } = await readBlock("timings");
  const gatesOf = grouped(gates, (gate) => gate.point);
  const nameOf = grouped(names, (name) => name.point);
  return points.map((p) => ({ ...p, ...nameOf.get(p.point)[0], gates: gatesOf.get(p.point) ?? [] }));
}
