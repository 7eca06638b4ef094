// The filters, and the list of the cases that they leave.

const CASES_ON_PAGE = 25;

function caseItem(c) {
  const measures = [
    platformName(c.platform),
    roundName(c),
    c.cause && (c.verdict === "pass" ? `${c.cause} (allowed)` : c.cause),
    c.patterns > 1 && counted(c.patterns, "pattern"),
    c.max_ulp != null && `${figure(c.max_ulp)} ulp`,
  ];
  return html(
    "li",
    html("div", badge(c.verdict), c.changes && [" ", badge("changed")]),
    html("a", { href: caseLink(c) }, html("b", c.kernel), " ", caseName(c)),
    html("div.quiet", joined(measures, ", ")),
  );
}

function caseList(cases) {
  const list = html("ul.cases");
  const more = html("button.more", { click: () => extend().querySelector("a").focus() });
  // Returns the first of the new items.
  function extend() {
    const shown = list.children.length;
    const items = cases.slice(shown, shown + Math.min(Math.max(CASES_ON_PAGE, shown), 1000)).map(caseItem);
    list.append(...items);
    more.textContent = `Show more of the ${count(cases.length - list.children.length)} left`;
    more.hidden = list.children.length === cases.length;
    return items[0];
  }
  extend();
  return [list, more];
}

const CHOICES = [
  ["verdict", "Verdict", (c) => c.verdict],
  ["op", "Operation", (c) => c.op],
  ["dtype", "Type", (c) => c.dtype],
  ["device", "Device", (c) => c.platform.device],
  ["round", "Round", (c) => (c.round ? "later" : "first")],
];

function filterForm(cases, update) {
  const choice = ([name, label, valueOf]) => {
    const values = [...new Set(cases.map(valueOf))].filter(Boolean).sort();
    if (name === "verdict" && cases.some((c) => c.changes)) values.unshift("changed");
    const options = values.map((value) => html("option", { value }, value));
    const hidden = name === "round" && !values.includes("later");
    return html("label", { hidden }, label, html("select", { name }, html("option", { value: "" }, "all"), options));
  };
  return html(
    "form.filters",
    { role: "search", input: update, submit: (event) => event.preventDefault() },
    html("label.search", "Filter",
      html("input", { name: "words", type: "search", placeholder: "kernel, input, cause or id", autocapitalize: "off" })),
    CHOICES.map(choice),
  );
}

// Every word must occur somewhere in the case's names.
function filtered(cases, fields) {
  const words = fields.words.value.toLowerCase().split(/\s+/).filter(Boolean);
  const chosen = CHOICES.map(([name, , valueOf]) => [fields[name].value, valueOf]).filter(([value]) => value);
  const textOf = (c) =>
    (c.text ??= joined([c.kernel, caseName(c), c.cause, c.case_id, platformName(c.platform)]).toLowerCase());
  return cases.filter(
    (c) =>
      chosen.every(([value, valueOf]) => (value === "changed" ? c.changes : valueOf(c) === value)) &&
      words.every((word) => textOf(c).includes(word)),
  );
}

function showOverview({ cases, checks }) {
  const [grid, list] = [html("div"), html("div")];
  const heading = html("h2", { tabindex: "-1", "aria-live": "polite" });
  const form = filterForm(cases, update);
  let matching;

  function showList(cell) {
    const isIn = (c) =>
      c.kernel === cell.kernel && c.platform === cell.platform && (!cell.state || stateOf(c, cell.position) === cell.state);
    const shown = cell ? matching.filter(isIn) : matching;
    const widen = () => {
      showList();
      heading.focus();
    };
    fill(heading, shown.length < cases.length && `${count(shown.length)} of `, counted(cases.length, "case"));
    fill(list, cell && html("p", cell.words, " ", html("button", { click: widen }, "Show all")), caseList(shown));
    if (cell) {
      heading.focus();
      heading.scrollIntoView();
    }
  }

  function update() {
    matching = filtered(cases, form.elements);
    fill(grid, matrix(matching, checks, showList));
    showList();
  }

  fill(byId("explorer"), html("h2", "Kernels and checks"), form, grid, heading, list);
  update();
}
