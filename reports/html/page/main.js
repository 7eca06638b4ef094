// Starts the page, and follows its address: #case/ID/PLATFORM/ROUND shows a case. The id may be cut
// short, and what follows it left out.

let departure;

async function route(index) {
  const address = location.hash;
  const [, id, platform, round] = address.startsWith("#case/") ? address.split("/") : [];
  const isNamed = (k) =>
    k.case_id.startsWith(id) && (!platform || (k.platform_id === platform && k.round === Number(round ?? 0)));
  const c = id && index.cases.find(isNamed);
  const view = c ? await caseView(c, index) : id && [html("p.notice", `This run has no case ${id}.`)];
  if (location.hash !== address) return;
  if (c && !byId("overview").hidden) departure = { top: scrollY, link: document.activeElement };
  fill(byId("case"), view);
  byId("overview").hidden = Boolean(c);
  if (id) {
    byId("case").querySelector("h2")?.focus();
    scrollTo(0, 0);
  } else if (departure) {
    departure.link.focus();
    scrollTo(0, departure.top);
    departure = null;
  }
  document.body.dataset.shows = c ? c.case_id : "overview";
}

function complain(error) {
  fill(byId("case"), html("p.notice", `This browser could not read the cases, or the file is incomplete: ${error.message}`));
  document.body.dataset.shows = "failure";
  throw error;
}

async function start() {
  const index = await readIndex();
  if (byId("timing")) showTiming(await readTimings());
  if (byId("explorer")) showOverview(index);
  history.scrollRestoration = "manual";
  addEventListener("hashchange", () => route(index).catch(complain));
  await route(index);
}

start().catch(complain);
