// One column of a collective, PE by PE.

const EXAMPLES = {
  split: "PEs differ over a NaN",
  garbled: "A NaN took another term with it",
  propagated: "A NaN was propagated",
  ignored: "A NaN was ignored",
  disagreement: "PEs disagree",
};

function exampleCard(title, rows) {
  const [{ team, n, element, exact_bits: exact }] = rows;
  const isNan = (value) => /nan/i.test(value);
  // All NaNs count as one value.
  const resultOf = (row) => (isNan(row.value) ? "nan" : row.bits);
  const cell = (value, bits) => html(isNan(value) ? "td.nan" : "td", html("div", value), html("code.quiet", bits));
  const results = [...new Set(rows.map(resultOf))];
  const group = (row) => html("b", String.fromCharCode(65 + results.indexOf(resultOf(row))));
  const differ = results.length > 1;
  return card(
    "pes",
    title,
    table(
      "table.rows",
      ["PE", "input", "result", ...(differ ? ["alike"] : [])],
      rows.map((row) => [
        row.pe,
        cell(row.input_value, row.input_bits),
        cell(row.value, row.bits),
        ...(differ ? [group(row)] : []),
      ]),
    ),
    caption(
      `Element ${element} of ${count(n)}, in the input or one of its probes. The exact result, with NaN propagated, is ${exact}.`,
      differ && " PEs with one letter got the same bits.",
      rows.length < team && ` These are ${rows.length} of the team's ${team} PEs.`,
    ),
  );
}

// One column can be the example of several kinds, and is then shown under the first.
function exampleCards({ examples }) {
  const kinds = grouped(examples, (row) => row.shows);
  const bitsOf = (kind) => String(kinds.get(kind).map((row) => [row.pe, row.input_bits, row.bits]));
  const present = Object.keys(EXAMPLES).filter((kind) => kinds.has(kind));
  return [...grouped(present, bitsOf).values()].map(([kind]) => exampleCard(EXAMPLES[kind], kinds.get(kind)));
}
