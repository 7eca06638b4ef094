// Building elements. Strings only ever become text nodes, so that users' text stays text.

const SVG = "http://www.w3.org/2000/svg";

const byId = (id) => document.getElementById(id);

// Control characters, and those that reverse the direction of writing, are spelt out.
function legible(text) {
  return text.replace(/[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g, (character) => {
    const code = character.charCodeAt(0).toString(16).padStart(2, "0");
    return code.length > 2 ? `\\u${code}` : `\\x${code}`;
  });
}

// Children may be nested in arrays. Those that are null, undefined or false are left out.
function fill(node, ...children) {
  const kept = children.flat(Infinity).filter((child) => child != null && child !== false);
  node.replaceChildren();
  for (const child of kept) node.append(child instanceof Node ? child : legible(String(child)));
  return node;
}

function furnish(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value != null && value !== false) node.setAttribute(name, value);
  }
  return fill(node, children);
}

// `name` may have classes after it, as in "p.quiet".
function make(create, name, rest) {
  const [tag, ...classes] = name.split(".");
  const node = create(tag);
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  if (classes.length) node.setAttribute("class", classes.join(" "));
  return furnish(node, attributes, rest);
}

const html = (name, ...rest) => make((tag) => document.createElement(tag), name, rest);
const svg = (name, ...rest) => make((tag) => document.createElementNS(SVG, tag), name, rest);

function table(name, headings, rows) {
  const cell = (content) => (content?.tagName === "TD" ? content : html("td", content));
  return html(
    name,
    html("thead", html("tr", headings.map((heading) => html("th", { scope: "col" }, heading)))),
    html("tbody", rows.map((row) => html("tr", row.map(cell)))),
  );
}

// Pairs of a term and its value, less those that have none.
function facts(pairs) {
  const given = pairs.filter(([, value]) => value != null && value !== "" && value !== false);
  return html("dl.facts", given.map(([term, value]) => [html("dt", term), html("dd", value)]));
}

const card = (name, title, ...body) => html(`section.card.${name}`, html("h3", title), body);
const caption = (...words) => html("p.quiet", words);
const badge = (verdict) => html("span", { class: `badge ${verdict}` }, verdict);
