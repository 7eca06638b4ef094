// What `detcheck explain` stored about a case.

const BEARINGS = { supports: "supports", "rules-out": "rules out", untested: "leaves open" };

function experimentItem(e) {
  const bearing = e.cause && BEARINGS[e.bearing] && html("span", { class: `bearing ${e.bearing}` }, `${BEARINGS[e.bearing]} ${e.cause}`);
  return html("li", html("div.quiet", e.tried), html("div", e.result, bearing && [" ", bearing]));
}

function whyCard(c, explanation, when) {
  const { cause, summary, fix, reference, planted, experiments, notes } = explanation;
  return card(
    "wide.why",
    "Explanation",
    html("p", html("b", `Cause: ${cause ?? "none"}`), summary && ` — ${summary}`),
    cause && c.cause && cause !== c.cause && caption(`The run named ${c.cause}, before these experiments.`),
    cause && facts([
      ["usual fix", fix],
      ["reference kernel", reference && [html("code", reference), planted && [" (", html("code", planted), " has this kind of fault)"]]],
    ]),
    experiments.length > 0 && html("ol.experiments", experiments.map(experimentItem)),
    notes.map((note) => caption(`Note: ${note}`)),
    caption(`Explained at ${when}.`),
  );
}

function siteFacts(site) {
  const place = (frame) => joined([frame.file && `${frame.file}:${frame.line}`, frame.function], ", in ");
  return facts([
    ["kernel", site.kernel && [html("code", site.kernel), site.launch && `, launch ${site.launch}`]],
    ["line", site.file && html("code", place(site))],
    ["source", site.source && html("code", site.source)],
    ["access", joined([site.access, site.memory], ", ")],
    ["instruction", site.ptx && html("code", site.ptx)],
    ["inlined", site.frames?.length > 1 && html("details", html("summary", counted(site.frames.length, "frame")), site.frames.map((frame) => html("div", html("code", place(frame)))))],
  ]);
}

function raceCard(race) {
  if (!race) return null;
  const body = race.reason ? html("p", `Not found: ${race.reason}`) : [
    html("p", html("b", race.kind), race.meaning && `: ${race.meaning}`),
    siteFacts(race),
    facts([...race.orders.map((order) => [`seed ${order.seed}`, order.text]), ["output", race.output]]),
    race.rival && [html("p", html("b", "The other access")), siteFacts(race.rival)],
  ];
  return card("wide.race", "Where the order is decided", body);
}

function explanationCards(c, { explanations: [stored] }) {
  if (!stored) return ["fail", "xfail"].includes(c.verdict) && commandCard(`detcheck explain ${c.case_id}`, "unexplained", "Find out why");
  const explanation = JSON.parse(stored.document);
  return [whyCard(c, explanation, stored.explained), raceCard(explanation.race), orderCard(explanation.order)];
}
