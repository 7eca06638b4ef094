// Scales, and the frame that every plot is drawn in.

const FRAME = { width: 360, height: 236, left: 62, right: 346, top: 12, bottom: 194 };

function roundStep(span, most) {
  const decade = 10 ** Math.floor(Math.log10(span / most));
  return [1, 2, 5, 10].map((digit) => digit * decade).find((step) => span / step <= most);
}

// A scale has `at`, which takes a value to a share of its axis, and `ticks` of [share, label].
function wholeScale(least, most, tickCount = 6) {
  const step = Math.max(1, roundStep(most - least, tickCount));
  const at = (value) => (value - least) / (most - least);
  const ticks = [];
  for (let value = Math.ceil(least / step) * step; value <= most; value += step)
    ticks.push([at(value), value === 0 ? "0" : figure(value)]);
  return { at, ticks };
}

// From zero to a round number.
function linearScale(largest) {
  const step = roundStep(largest || 1, 5);
  const steps = Math.max(1, Math.ceil(largest / step));
  const ticks = Array.from({ length: steps + 1 }, (_, i) => [i / steps, figure(i * step)]);
  return { at: (value) => value / (steps * step), ticks };
}

function tickLabel(digit, exponent) {
  const text = `${digit}e${exponent}`;
  return exponent >= -2 && exponent <= 3 ? String(Number(text)) : text.replace("-", "−");
}

// Zero and infinity, if they are among the values, get places of their own at the ends.
function logScale(values, from = values.includes(0) ? 0.17 : 0.03) {
  const exponents = values.filter((v) => v > 0 && v < Infinity).map(Math.log10);
  let least = exponents.length ? Math.floor(Math.min(...exponents)) : 0;
  let most = Math.max(exponents.length ? Math.ceil(Math.max(...exponents)) : 0, least + 1);
  const step = Math.ceil((most - least) / 6);
  most = least + step * Math.ceil((most - least) / step);
  const to = values.includes(Infinity) ? 0.84 : 0.97;
  const place = (exponent) => from + ((to - from) * (exponent - least)) / (most - least);
  const at = (v) => (v === 0 ? 0.04 : v === Infinity ? 0.97 : place(Math.log10(v)));
  const ticks = [0, Infinity].filter((v) => values.includes(v)).map((v) => [at(v), figure(v)]);
  for (let exponent = least; exponent <= most; exponent += step)
    ticks.push([place(exponent), tickLabel(1, exponent)]);
  if (most - least === 1 && exponents.length)
    for (const digit of [2, 5]) ticks.push([place(least + Math.log10(digit)), tickLabel(digit, least)]);
  return { at, ticks };
}

// For positive values within a few decades: it ends at the nearest 1, 2 or 5, not at a power of ten.
function snugLogScale(values) {
  const [least, most] = [Math.min(...values), Math.max(...values)];
  if (least === 0 || most > 200 * least) return logScale(values);
  const first = Math.floor(Math.log10(least));
  const all = [0, 1, 2, 3, 4].flatMap((i) => [1, 2, 5].map((digit) => [Number(`${digit}e${first + i}`), tickLabel(digit, first + i)]));
  const rungs = all.slice(Math.max(0, all.findLastIndex(([v]) => v <= least)), all.findIndex(([v]) => v >= most) + 1);
  const at = (v) => 0.03 + (0.94 * Math.log(v / rungs[0][0])) / Math.log(rungs.at(-1)[0] / rungs[0][0]);
  return { at, ticks: rungs.map(([v, label]) => [at(v), label]) };
}

// Equal places for labelled things, of which only as many are named as fit.
function bandScale(labels, tickCount = 7) {
  const every = Math.ceil(labels.length / tickCount);
  const at = (place) => (place + 0.5) / labels.length;
  const ticks = labels.map((label, place) => [at(place), label]);
  const last = labels.length - 1;
  const isNamed = (_, place) => place === last || (place % every === 0 && last - place >= every);
  return { at, ticks: ticks.filter(isNamed) };
}

// `draw` gets the functions from values to coordinates, and returns the marks.
function plot({ x, y, xTitle, yTitle, box = FRAME, grid = true }, draw) {
  const across = (share) => +(box.left + share * (box.right - box.left)).toFixed(2);
  const up = (share) => +(box.bottom - share * (box.bottom - box.top)).toFixed(2);
  const middle = up(0.5);
  const rule = (name, x1, y1, x2, y2) => svg(name, { x1, y1, x2, y2 });
  return svg(
    "svg.plot",
    { viewBox: `0 0 ${box.width} ${box.height}`, role: "img" },
    svg("title", `${yTitle} against ${xTitle}`),
    y.ticks.map(([share, label]) => [
      grid && rule("line.grid", box.left, up(share), box.right, up(share)),
      rule("line.axis", box.left - 4, up(share), box.left, up(share)),
      svg("text.tick.end", { x: box.left - 6, y: up(share) + 4 }, label),
    ]),
    x.ticks.map(([share, label]) => [
      rule("line.axis", across(share), box.bottom, across(share), box.bottom + 4),
      svg("text.tick", { x: across(share), y: box.bottom + 17 }, label),
    ]),
    svg("path.axis", { d: `M${box.left} ${box.top}V${box.bottom}H${box.right}` }),
    svg("text.x-title", { x: across(0.5), y: box.bottom + 36 }, xTitle),
    svg("text.y-title", { transform: `translate(11 ${middle}) rotate(-90)` }, yTitle),
    draw((value) => across(x.at(value)), (value) => up(y.at(value))),
  );
}

function trace(name, points) {
  return points.length > 1 && svg(`polyline.${name}`, { points: points.join(" ") });
}

// A mark's name is its class. "beyond" is a cross, so that it does not rest on colour alone.
function mark(name, x, y, tip) {
  const title = tip && svg("title", tip);
  if (name.startsWith("beyond"))
    return svg(`path.${name}`, { d: `M${x - 4} ${y - 4}l8 8m0 -8l-8 8` }, title);
  if (name.startsWith("bound")) return svg(`path.${name}`, { d: `M${x - 7} ${y}h14` }, title);
  if (name.startsWith("square"))
    return svg(`rect.${name}`, { x: x - 3, y: y - 3, width: 6, height: 6 }, title);
  return svg(`circle.${name}`, { cx: x, cy: y, r: name.includes("other") ? 2.5 : 3.5 }, title);
}

// Each entry is a mark's name, or a shape, and its meaning.
function legend(entries) {
  const sample = (shape) =>
    svg(
      "svg.sample",
      { viewBox: "0 0 20 12", "aria-hidden": "true" },
      shape instanceof Node ? shape : mark(shape, 10, 6),
    );
  return html(
    "ul.legend",
    entries.filter(Boolean).map(([shape, meaning]) => html("li", sample(shape), meaning)),
  );
}
