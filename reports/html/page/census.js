// The census of patterns with the differing bits marked, and where a whole program's runs part.

const EXPONENT_BITS = { f16: 5, bf16: 8, f32: 8, f64: 11 };
const FEW_PATTERNS = 5;

// Runs of characters that differ from `other`'s become marks.
function markDifferences(text, other) {
  const runs = [];
  const others = [...other];
  [...text].forEach((character, place) => {
    const differs = character !== others[place];
    if (runs.at(-1)?.differs === differs) runs.at(-1).text += character;
    else runs.push({ differs, text: character });
  });
  return runs.map((run) => (run.differs ? html("mark", run.text) : run.text));
}

// A float's sign, exponent and fraction, or an integer's bytes, with spaces between.
function binaryOf(hex, dtype) {
  const digits = BigInt(hex).toString(2).padStart(4 * (hex.length - 2), "0");
  const end = 1 + EXPONENT_BITS[dtype];
  return end ? `${digits[0]} ${digits.slice(1, end)} ${digits.slice(end)}` : digits.match(/.{8}/g).join(" ");
}

function bitsLine(hex, other, dtype, label) {
  return html(
    "div.bits",
    html("span.quiet", label && `${label} `, hex),
    html("code", markDifferences(binaryOf(hex, dtype), binaryOf(other, dtype))),
  );
}

function firstSeen(p) {
  if (p.first_schedule === "recorded") return `recorded output ${p.first_repetition + 1}`;
  return joined(
    [
      p.first_workers && counted(p.first_workers, "worker"),
      p.first_model,
      `${p.first_schedule} schedule ${p.first_seed}`,
    ],
    ", ",
  );
}

// `shared` is a pattern whose element all the others show too, so that one line each is enough.
function differenceOf(p, number, shared) {
  if (number === 1)
    return shared && bitsLine(shared.apart_first_bits, shared.apart_first_bits, shared.apart_dtype);
  if (!p.apart_bits) return null;
  const place = `${p.apart_output}[${p.apart_element}]`;
  const where = p.differing > 1 ? `${count(p.differing)} elements differ, most of all ${place}` : `${place} differs`;
  return [
    html("div", where, p.apart_ulps && `, by ${figure(p.apart_ulps)} ulp`),
    !shared && bitsLine(p.apart_first_bits, p.apart_bits, p.apart_dtype, "#1"),
    bitsLine(p.apart_bits, p.apart_first_bits, p.apart_dtype, !shared && `#${number}`),
  ];
}

function patternItem(p, number, shared, repetitions) {
  const bar = html("span");
  bar.style.width = `${(100 * p.count) / repetitions}%`;
  return html(
    "li",
    html(
      "div.pattern",
      html("div", html("b", `#${number}`), " ", html("code", p.pattern), ` × ${count(p.count)}`,
        p.max_ulp != null && `, ${figure(p.max_ulp)} ulp`),
      p.count < repetitions && html("div.share", bar),
      html("div.quiet", `first: ${firstSeen(p)}`),
    ),
    html("div.difference", differenceOf(p, number, shared)),
  );
}

function censusCard({ patterns: stored, census: [census], result }) {
  if (!census) return null;
  // A whole program's elements are only hashes of its output, whose bits mean nothing.
  const patterns = result.form === "program" ? stored.map((p) => ({ ...p, apart_bits: null })) : stored;
  const [, second, ...later] = patterns;
  const isAlike = (p) => p.apart_output === second.apart_output && p.apart_element === second.apart_element;
  const shared = second?.apart_bits && later.every(isAlike) ? second : null;
  const items = patterns.map((p, place) => patternItem(p, place + 1, shared, census.repetitions));
  const more = items.slice(FEW_PATTERNS);
  const leftOut = census.patterns - patterns.length;
  return card(
    "wide.census",
    "Patterns",
    caption(
      `${counted(census.patterns, "distinct output")} in ${counted(census.repetitions, "repetition")}, over all worker counts.`,
      patterns.some((p) => p.apart_bits) && " Bits that differ from pattern #1 are marked.",
      second && !patterns.some((p) => p.apart_bits) && " No differing element was kept, only their hashes.",
    ),
    html("ol.patterns", items.slice(0, FEW_PATTERNS)),
    more.length > 0 && html("details", html("summary", `${count(more.length)} more`), html("ol.patterns", more)),
    leftOut > 0 && caption(`This page leaves out ${counted(leftOut, "later pattern")}; the store's view bit_patterns has all.`),
  );
}

function divergenceCard({ divergences: [d] }) {
  if (!d) return null;
  const side = (text, other) => html("pre", markDifferences(text, other));
  return card(
    "wide.divergence",
    "Where two repetitions part",
    facts([
      ["first difference", joined([d.output, d.place], ", ")],
      ["first launch that differs", d.kernel && `launch ${d.launch}, of ${d.kernel}`],
      ["elements that differ", d.differing && count(d.differing)],
      ["spread", d.dtype && `${figure(d.ulp_spread)} ulp, ${d.dtype_assumed ? "assuming" : "in"} ${d.dtype}`],
    ]),
    (d.first ?? d.second) != null && [side(d.first ?? "", d.second ?? ""), side(d.second ?? "", d.first ?? "")],
  );
}
