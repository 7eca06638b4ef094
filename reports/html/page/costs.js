// Points that lie on no axis, as bars.

function costRow(p, name, longest) {
  const percent = (value) => `${(100 * value) / longest}%`;
  const notes = [
    p.low != null && `95% interval ${interval(p)}`,
    p.samples && counted(p.samples, isCounted(p) ? "seed" : "sample"),
    p.varies != null && p.samples && (p.varies ? "bits vary" : "same bits in these calls"),
    p.unit === "seconds" && ["stencil", "wave"].includes(p.op) && `${figure(p.elements / p.median / 1e9)} GPts/s`,
    p.atomics && `${count(p.retries)} CAS retries, ${figure(p.atomics / p.addresses)} atomics per address`,
  ];
  return html(
    p.rival ? "li.rival" : "li",
    html("div.named", html("span", name, hasFailed(p) && [" ", badge("fail")]),
      html("b", amount(p.median, p), p.cost != null && ` (${figure(p.cost)}×)`)),
    html("div.duration", html("span", { style: `width:${percent(p.median)}` }),
      p.low != null && html("i", { style: `left:${percent(p.low)};width:${percent(p.high - p.low)}` })),
    html("div.quiet", joined(notes, ", ")),
  );
}

function costCard(points) {
  points.sort((a, b) => a.median - b.median);
  const { common, names } = namesOf(points);
  const rows = points.flatMap((p, i) => [[p, names[i]], ...baselineOf([p]).map((old) => [old, `${names[i]} ${BASELINE}`])]);
  const longest = Math.max(...rows.map(([p]) => p.high ?? p.median)) || 1;
  const measure = { seconds: "time", metric: "printed time", instructions: "simulated instructions" }[points[0].unit];
  const references = distinct(points, (p) => p.fastest).filter(Boolean);
  return card(
    "costs",
    joined([common, measure], ": "),
    html("ul", rows.map(([p, name]) => costRow(p, name, longest))),
    references.length > 0 &&
      caption(`× is relative to ${references.join(" or ")}: the fastest kernel whose bits may vary, or without one the fastest.`),
  );
}
