// The kernel-by-check matrix.

// The gravest first. A cell shows the gravest that any of its cases has.
const STATES = {
  fail: ["✕", "fails"],
  inconclusive: ["?", "inconclusive"],
  xfail: ["(✕)", "fails as expected"],
  allowed: ["~", "violated, but allowed"],
  pass: ["✓", "passes"],
  skip: ["–", "skipped"],
};

function stateOf(c, position) {
  const verdict = CHECK_VERDICTS[c.checks[position]?.toLowerCase()] ?? "skip";
  return verdict === "fail" && c.verdict === "xfail" ? "xfail" : verdict;
}

// `pick` takes what narrows the list to a cell's cases.
function matrixRow(cases, checks, pick) {
  const [{ kernel, platform }] = cases;
  const alike = [...grouped(cases, (c) => c.verdict + c.checks).values()];
  const cell = (check, position) => {
    const totals = {};
    for (const some of alike) {
      const state = stateOf(some[0], position);
      totals[state] = (totals[state] ?? 0) + some.length;
    }
    const present = Object.keys(STATES).filter((state) => totals[state]);
    const [state] = present;
    const title = `${check}: ${present.map((s) => `${count(totals[s])} ${STATES[s][1]}`).join(", ")}`;
    const click = () => pick({ kernel, platform, position, state, words: `${kernel}: ${check} ${STATES[state][1]}` });
    return html(
      "td",
      html(`button.cell.${state}`, { title, "aria-label": `${kernel}, ${title}`, tabindex: "-1", click },
        STATES[state][0], html("small", ` ${count(totals[state])}`)),
    );
  };
  // Checks can pass in a case that then ends in an error, or is not judged.
  const verdicts = grouped(cases, (c) => c.verdict);
  const others = GRAVITY.filter((verdict) => verdict !== "pass" && verdicts.has(verdict));
  return html(
    "tr",
    html(
      "th",
      { scope: "row" },
      html("button.name", { tabindex: "-1", click: () => pick({ kernel, platform, words: kernel }) }, kernel),
      " ",
      html("span.quiet", joined([
        platformName(platform), counted(cases.length, "case"),
        ...others.map((verdict) => `${count(verdicts.get(verdict).length)} ${verdict}`)], ", ")),
    ),
    checks.map(cell),
  );
}

// The matrix is one stop for the Tab key, and the arrow keys move within it.
function moveFocus(event) {
  const [down, across] = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key] ?? [];
  if (down === undefined) return;
  const cell = event.target.closest("td, th");
  const row = event.currentTarget.rows[cell.parentNode.sectionRowIndex + down];
  const next = row?.cells[cell.cellIndex + across]?.querySelector("button");
  event.preventDefault();
  if (!next) return;
  for (const stop of event.currentTarget.querySelectorAll('[tabindex="0"]')) stop.tabIndex = -1;
  next.tabIndex = 0;
  next.focus();
}

const FEW_KERNELS = 20;

// Cases come with the gravest first, and so do the rows.
function matrix(cases, checks, pick) {
  if (!cases.length) return null;
  const kernels = [...grouped(cases, (c) => c.platform_id + c.kernel).values()];
  kernels.sort(([a], [b]) => a.rank - b.rank || a.kernel.localeCompare(b.kernel));
  const rowsOf = (some) => some.map((group) => matrixRow(group, checks, pick));
  const body = html("tbody", { keydown: moveFocus }, rowsOf(kernels.slice(0, FEW_KERNELS)));
  body.querySelector("button").tabIndex = 0;
  const showAll = ({ target }) => {
    for (const row of rowsOf(kernels.slice(FEW_KERNELS))) body.append(row);
    body.rows[FEW_KERNELS].querySelector("button").focus();
    target.remove();
  };
  return [
    html("ul.legend", Object.entries(STATES).map(([state, [sign, words]]) => html("li", html(`span.cell.${state}`, sign), words))),
    caption("A cell shows the gravest result among the row's cases, and how many have it."),
    html(
      "table.matrix",
      html("thead", html("tr", ["kernel", ...checks].map((name) => html("th", { scope: "col" }, html("span", name))))),
      body,
    ),
    kernels.length > FEW_KERNELS && html("button.more", { click: showAll }, `Show all ${count(kernels.length)} rows`),
  ];
}
