// An order of summation, drawn from the shapes that docs/order.md describes.

const TREE = { rows: 26, row: 17, labels: 170, width: 330, shownParts: 4 };

// The operands of a sum, each a node of its own. The middle of a long row becomes one gap.
function operandsOf(node, shapes) {
  const { join, parts } = node.shape;
  if (join === "pairwise") {
    const [part] = parts;
    const terms = node.shape.terms / 2;
    const half = part.count === 2 ? shapes[part.shape] : { join, terms, parts: [{ ...part, count: part.count / 2 }] };
    return [0, 1].map((i) => ({ shape: half, first: node.first + (i * part.count * part.step) / 2 }));
  }
  const total = parts.reduce((sum, part) => sum + part.count, 0);
  const nth = (place) => {
    let i = 0;
    for (; place >= parts[i].count; i++) place -= parts[i].count;
    return { shape: shapes[parts[i].shape], first: node.first + parts[i].at + place * parts[i].step };
  };
  const shown = node.first === 0 && node.shape.terms === node.whole ? TREE.rows / 2 : TREE.shownParts;
  const head = Array.from({ length: total > shown + 1 ? shown - 1 : total }, (_, place) => nth(place));
  return head.length === total ? head : [...head, { gap: total - shown }, nth(total - 1)];
}

// The largest sums are opened first, and a shape only where it first occurs, while there are rows.
function unfold(root, shapes) {
  const top = { shape: shapes[root], first: 0, whole: shapes[root].terms };
  const opened = new Set();
  let rows = 1;
  for (let waiting = [top]; waiting.length; ) {
    const node = waiting.sort((a, b) => b.shape.terms - a.shape.terms || a.first - b.first).shift();
    const key = JSON.stringify(node.shape);
    const operands = node.shape.terms > 1 && !opened.has(key) ? operandsOf(node, shapes) : [];
    if (!operands.length || rows + operands.length - 1 > TREE.rows) continue;
    if (top.whole > TREE.rows) opened.add(key);
    rows += operands.length - 1;
    node.operands = operands;
    waiting = [...waiting, ...operands.filter((operand) => operand.shape)];
  }
  return top;
}

function operandText(node, places) {
  if (node.gap) return `… ${count(node.gap)} more`;
  const first = count(places ? places[node.first] : node.first);
  return node.shape.terms === 1 ? `term ${first}` : `${count(node.shape.terms)} terms from ${first}`;
}

// Terms stand on the left, and each dot to their right is one addition.
function treeDrawing(tree, order) {
  const leaves = [];
  const sums = [];
  const add = (from, isGap) => {
    sums.push({ from, isGap, level: 1 + Math.max(...from.map((p) => p.level)), row: (from[0].row + from.at(-1).row) / 2 });
    return sums.at(-1);
  };
  const place = (node) => {
    if (!node.operands) return { level: 0, row: leaves.push(node) - 1, isHidden: node.gap > 0 };
    const from = node.operands.map(place);
    return node.shape.join === "fused" ? add(from) : from.reduce((sum, next) => add([sum, next], next.isHidden));
  };
  const root = place(unfold(tree.shape, order.shapes));
  const x = (point) => TREE.labels + (point.level * (TREE.width - TREE.labels - 6)) / root.level;
  const y = (point) => (point.row + 0.5) * TREE.row;
  return svg(
    "svg.plot.tree",
    { viewBox: `0 0 ${TREE.width} ${leaves.length * TREE.row}`, role: "img", "aria-label": tree.words },
    leaves.map((node, row) => svg(node.gap ? "text.tick.end" : "text.end", { x: TREE.labels - 5, y: y({ row }) + 4 }, operandText(node, order.places))),
    sums.map((sum) => sum.from.map((from) => svg(from.isHidden ? "path.branch.gap" : "path.branch", { d: `M${x(from)} ${y(from)}H${x(sum)}V${y(sum)}` }))),
    sums.map((sum) => svg(sum.isGap ? "circle.dot.hollow" : "circle.dot", { cx: x(sum), cy: y(sum), r: 2.5 })),
  );
}

function orderCard(order) {
  const tree = (t) => html("figure", html("figcaption", html("b", sentence(t.words)), t.label && caption(t.label)), treeDrawing(t, order), caption(sentence(t.evidence)));
  return order && card(
    "wide.order",
    "Order of summation",
    html("p", order.scope),
    order.reason && html("p", order.trees.length ? `Note: ${order.reason}.` : `Not recovered: ${order.reason}.`),
    order.difference && html("p.contrast", sentence(order.difference)),
    order.trees.length > 0 && [
      html("div.trees", order.trees.map(tree)),
      caption("Terms are numbered within their group. Each dot is an addition, and a hollow one stands for several. A row of several terms is a subtree that is not opened, and they need not be neighbours."),
    ],
  );
}
