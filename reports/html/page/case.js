// The view of one case.

const CHECK_VERDICTS = { f: "fail", i: "inconclusive", a: "allowed", p: "pass", s: "skip" };

function commandCard(command, name, title) {
  // A line would otherwise break between an option's dashes and its name.
  const text = html("pre.command", command.split(/(\s+)/).map((word) => (/^--\S{1,24}$/.test(word) ? html("span", word) : word)));
  const copy = async ({ target }) => {
    getSelection().selectAllChildren(text);
    try {
      await navigator.clipboard.writeText(command);
      target.textContent = "Copied";
    } catch {
      target.textContent = "Selected";
    }
  };
  return card(`wide.${name}`, title, html("div.copyable", text, html("button", { click: copy }, "Copy")));
}

// A capital among the case's letters is a check that its contract requires.
function checksCard(c, { checks, witnesses }, names) {
  const item = (position) => {
    const name = names[position];
    const letter = c.checks[position];
    const verdict = CHECK_VERDICTS[letter.toLowerCase()];
    const check = checks.find((row) => row.position === position) ?? {};
    const witness = witnesses.find((row) => row.shows === name);
    return html(
      "li",
      html("div", html("b", name), " ", badge(verdict), letter === letter.toLowerCase() && html("span.quiet", " not required")),
      html(
        "div",
        joined([check.detail, check.cause && `cause: ${check.cause}`], "; "),
        witness && html("div", html("code", elementText(witness))),
        check.seen_in && html("div.quiet", `seen in ${check.seen_in}`),
      ),
    );
  };
  const order = Object.keys(CHECK_VERDICTS);
  const gravity = (position) => order.indexOf(c.checks[position].toLowerCase());
  const positions = [...c.checks].map((_, position) => position).sort((a, b) => gravity(a) - gravity(b));
  const skipped = positions.filter((position) => stateOf(c, position) === "skip");
  const list = (some) => html("ul.checks", some.map(item));
  return c.verdict !== "skip" && card(
    "wide", "Checks",
    list(positions.filter((position) => !skipped.includes(position))),
    skipped.length > 0 &&
      html("details", html("summary", `Skipped: ${skipped.map((position) => names[position]).join(", ")}`), list(skipped)),
  );
}

function configurationText(k) {
  const where = joined([k.workers && counted(k.workers, "worker"), k.model], ", ");
  const reps = joined([k.seeded_reps && `${k.seeded_reps} seeded`, k.free_reps && `${k.free_reps} free`], " and ");
  return html("div", joined([where, `${counted(k.patterns, "pattern")} in ${reps}`], ": "));
}

function factsCard(c, { result: r, witnesses, configurations }) {
  const worst = witnesses.find((row) => row.shows === "worst");
  return card(
    "wide",
    "Measures and contract",
    facts([
      ["worst element", worst && html("code", elementText(worst))],
      ["errors", r.max_share != null && `up to ${shareText(r.max_share)}`],
      ["repetitions", configurations.length > 0 && configurations.map(configurationText)],
      ["NaN", r.nan_behaviour !== "untested" && r.nan_behaviour],
      ["spread between PEs", r.pe_spread != null && `${figure(r.pe_spread)} ulp, in columns without a NaN`],
      ["accumulator", c.accumulator],
      ["NaN policy", c.op !== "custom" && r.nan_policy],
      ["ulp limit", r.ulp_limit],
      ["operation", c.op],
      ["device", joined([c.platform.device, platformName(c.platform)], ": ")],
      ["launcher", c.platform.launcher],
      ["version", r.version],
      ["command", r.command && html("code", r.command)],
    ]),
  );
}

const FEW_ROUNDS = 8;

// A budget's later rounds can run one case again, under other schedules. The gravest come first.
function otherRounds(c, cases) {
  const others = cases.filter((k) => k !== c && k.case_id === c.case_id && k.platform === c.platform);
  const link = (k, place) => [place > 0 && ", ", html("a", { href: caseLink(k) }, roundName(k) || "the first round"), ` (${k.verdict})`];
  const more = others.length - FEW_ROUNDS;
  return others.length > 0 && html("p.rounds", "Also in ", others.slice(0, FEW_ROUNDS).map(link), more > 0 && ` and ${count(more)} more`, ".");
}

function caseHeading(c, r, cases) {
  const isLink = /^https?:\/\//.test(r.link);
  return html(
    `header.banner.${c.verdict}`,
    html("h2", { tabindex: "-1" }, badge(c.verdict), " ", c.kernel),
    html("p", joined([caseName(c), `case ${c.case_id}`, roundName(c)], " · ")),
    c.platform.device === "sim" && c.verdict !== "skip" && html("p", html("b", `Ran on a simulated GPU (${c.platform.model}), not on hardware.`)),
    r.reason && html("p", r.reason),
    r.link && html("p", isLink ? html("a", { href: r.link, rel: "noreferrer" }, r.link) : r.link),
    c.cause && html("p", html("b", `Cause: ${c.cause}`), r.evidence && ` — ${r.evidence}`),
    c.changes?.map((change) => html("p", html("b", change.kind), change.detail && `: ${change.detail}`)),
    otherRounds(c, cases),
    r.notes?.split("\n").map((note) => caption(`Note: ${note}`)),
  );
}

function whyNoCurves(c) {
  if (c.op === "custom") return "There are no plots of errors, since there is no oracle.";
  if (c.op === "csr_build") return "There are no plots of errors, since values are only copied.";
  if (["stencil", "wave"].includes(c.op)) return "Length and condition number do not apply to a grid.";
  return "There is no plot against length or condition number: no element has both a rounding bound and a finite error.";
}

async function caseView(c, index) {
  const [detail, curves] = await Promise.all([readCase(c), readCurves()]);
  const keys = ["kernel", "platform_id", "dtype", "reduce", "accumulator"];
  const alike = index.cases.filter((other) => other !== c && keys.every((key) => other[key] === c[key]));
  const [byLength, byCondition] = Object.keys(CURVES).map((name) => curveCard(name, c, alike, curves, detail.result.ulp_limit));
  const maps = mapCards(detail);
  const drift = driftCard(detail);
  const history = historyCard(c, detail, index);
  const ran = detail.census.length > 0;
  const absent = joined([
    ran && !byLength && !byCondition && whyNoCurves(c),
    byLength && !byCondition && "A product, or a result of exactly 0, has no condition number.",
    detail.contrasts.length && !drift && "Drift was measured at one step only.",
    !history && (c.round ? "The cases of later rounds have no history." : "No earlier run that was searched has this case."),
  ]);
  return [
    html("p", html("a", { href: "#" }, "← All cases")),
    caseHeading(c, detail.result, index.cases),
    html(
      "div.cards",
      detail.result.rerun && commandCard(detail.result.rerun, "rerun", "Reproduce"),
      explanationCards(c, detail),
      checksCard(c, detail, index.checks),
      divergenceCard(detail),
      maps.filter((map) => map.matches(".wide")),
      html("div.plots",
        exampleCards(detail), maps.filter((map) => !map.matches(".wide")),
        drift, histogramCard(detail), byLength, byCondition),
      censusCard(detail),
      history,
      factsCard(c, detail),
    ),
    absent && caption(absent),
  ];
}
