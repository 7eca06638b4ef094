// One case across the runs in the store.

const FEW_RUNS = 6;

function historyPlot(entries) {
  const measured = entries.filter((entry) => entry.max_ulp != null);
  if (measured.length < 2) return null;
  const x = bandScale(entries.map((entry) => String(entry.run_id)));
  const y = logScale(measured.map((entry) => entry.max_ulp));
  const failed = (entry) => ["fail", "xfail", "error"].includes(entry.verdict);
  const half = (FRAME.right - FRAME.left) / entries.length / 2;
  const place = (entry, X, Y) => [X(entries.indexOf(entry)), Y(entry.max_ulp)];
  return html("div",
    plot({ x, y, xTitle: "run", yTitle: "largest error (ulp)" }, (X, Y) => [
      entries.map((entry, i) => entry.moved && svg("path.seam", { d: `M${X(i) - half} ${FRAME.top}V${FRAME.bottom}` })),
      trace("course.max", measured.map((entry) => place(entry, X, Y))),
      measured.map((entry) =>
        mark(failed(entry) ? "beyond" : "dot", ...place(entry, X, Y), `run ${entry.run_id}: ${entry.verdict}, ${figure(entry.max_ulp)} ulp`),
      ),
    ]),
    legend([
      measured.some((entry) => !failed(entry)) && ["dot", "did not fail"],
      measured.some(failed) && ["beyond", "failed"],
      entries.some((entry) => entry.moved) && [svg("path.seam", { d: "M10 0v12" }), "other bits"],
    ]),
  );
}

function historyTable(entries, runs) {
  const row = (entry) => {
    const { started, git_commit: commit } = runs.get(entry.run_id);
    const hash = entry.pattern?.slice(0, 8);
    return [
      [html("div", `${entry.run_id}${commit ? ` at ${commit.slice(0, 7)}` : ""}`), html("div.quiet", html("span", started.slice(0, 10)), " ", started.slice(11, 16))],
      badge(entry.verdict),
      figure(entry.max_ulp),
      entry.patterns > 1 ? counted(entry.patterns, "pattern") : html("code", entry.moved ? html("mark", hash) : hash),
    ];
  };
  return table("table.rows", ["run", "verdict", "ulp", "bits"], entries.map(row));
}

function historyCard(c, detail, { runs, limits }) {
  if (!detail.history.length) return null;
  const own = { ...c, run_id: limits.run_id, pattern: detail.patterns[0]?.pattern };
  const entries = [...detail.history].reverse().concat(own);
  // The first of several patterns is a matter of chance.
  let last;
  for (const entry of entries.filter(({ patterns }) => patterns === 1)) {
    entry.moved = Boolean(last) && entry.pattern !== last;
    last = entry.pattern;
  }
  const newest = [...entries].reverse();
  return card(
    "wide.history",
    "History",
    html("div.views", historyPlot(entries), html("div",
    historyTable(newest.slice(0, FEW_RUNS), runs),
    newest.length > FEW_RUNS &&
      html("details", html("summary", `${newest.length - FEW_RUNS} earlier`), historyTable(newest.slice(FEW_RUNS), runs)))),
    caption(`This case on this platform, in this run and up to ${counted(runsSearched(c, limits), "earlier run")}.`),
  );
}

const runsSearched = (c, limits) => (["pass", "skip"].includes(c.verdict) ? limits.runs_of_pass : limits.runs);
