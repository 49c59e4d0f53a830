// The constraints in words, and a drawing for each set of resources that colocations and orderings join.

const MOST_DRAWN = 30;
const LINK_KINDS = { with: "B runs with A", apart: "B keeps away from A", after: "B comes after A" };

function captionOf(top) {
  const nodes = [...new Set(top.rows.flatMap((row) => row.running.map((copy) => data.nodes[copy.node].name)))];
  const where = nodes[1] ? plural(nodes.length, "node") : (nodes[0] ?? "not running");
  return top.kind === "primitive" ? where : `${top.kind}, ${where}`;
}

const widthOf = (top) =>
  2 * BOX.padding + BOX.letter * Math.max(top.name.length, (captionOf(top).length * 10) / 12);

/** A line through `path` that ends at (x, y), heading right or left: in an arrow, or in a bar for "apart". */
function edge(link, path, x, y, heading = 1) {
  const tip =
    link.kind === "apart"
      ? `M${x - 3 * heading} ${y - 5}v10`
      : `M${x} ${y}m${-7 * heading} -4l${7 * heading} 4l${-7 * heading} 4`;
  return svg(
    "g",
    { class: `edge ${link.kind}${link.weak ? " weak" : ""}` },
    link.id && svg("title", {}, `${link.text} (${link.id})`),
    svg("path", { d: path }),
    svg("path", { d: tip, class: "tip" }),
  );
}

/** The links between two boxes run side by side, one of each kind. One that closes a loop runs backwards. */
function routeEdges({ from, to, lanes, links }) {
  const kinds = Object.keys(LINK_KINDS).flatMap((kind) => links.find((link) => link.kind === kind) ?? []);
  const heading = to.x > from.x ? 1 : -1;
  return kinds.map((link, i) => {
    const shift = (i - (kinds.length - 1) / 2) * 10 + (heading < 0 ? 13 : 0);
    let x = heading > 0 ? from.x + from.width : from.x;
    let y = from.y + shift;
    let path = `M${x} ${y}`;
    for (const stop of [...lanes, to]) {
      const [nextX, nextY] = [heading > 0 ? stop.x : stop.x + stop.width, stop.y + shift];
      path += `C${(x + nextX) / 2} ${y} ${(x + nextX) / 2} ${nextY} ${nextX} ${nextY}`;
      [x, y] = [stop === to ? nextX : nextX + stop.width, nextY];
      path += `H${x}`;
    }
    return edge(link, path, x, y, heading);
  });
}

function vertex({ top, x, y, width }, view) {
  const stopped = top.rows.find((row) => !row.running[0]);
  const open = (event) => {
    const row = stopped ?? top.rows[0];
    showDetails(top.name, [quiet(captionOf(top)), row && answerOf(row), constraintsOf(top)], event.currentTarget);
  };
  const onkeydown = (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    open(event);
  };
  const isMatch = view.query !== "" && top.rows.some((row) => view.found.has(row));
  const style = classes("vertex", stopped && "stopped", isMatch && "match");
  return svg(
    "g",
    { class: style, tabindex: 0, role: "button", onclick: open, onkeydown },
    svg("title", {}, top.name),
    svg("rect", { x, y: y - BOX.height / 2, width, height: BOX.height, rx: 6 }),
    svg("text", { x: x + BOX.padding, y: y - 3 }, top.name),
    svg("text", { x: x + BOX.padding, y: y + 11 }, captionOf(top)),
  );
}

function drawing(joined, view) {
  const tops = joined.slice(0, MOST_DRAWN);
  const links = tops.flatMap((to) =>
    to.links.filter((link) => link.to === to && link.from !== to && tops.includes(link.from)),
  );
  const { boxes, routes, width, height } = layOut(tops, links, widthOf);
  const part = `The ${tops.length} nearest to ${tops[0].name}, of ${joined.length}. Search to see others.`;
  return html(
    "div",
    { class: "card" },
    joined.length > tops.length && quiet(part),
    svg(
      "svg",
      { width, height, viewBox: `0 0 ${width} ${height}` },
      routes.map(routeEdges),
      boxes.map((box) => vertex(box, view)),
    ),
  );
}

function legend() {
  const sample = (link, text) =>
    html("span", {}, svg("svg", { width: 34, height: 12 }, edge(link, "M0 6H33", 33, 6)), text);
  const samples = Object.entries(LINK_KINDS).map(([kind, text]) => sample({ kind }, text));
  return html(
    "p",
    { class: "legend" },
    "From A to B:",
    samples,
    sample({ kind: "with", weak: true }, "thin: optional"),
  );
}

function graphSection(view) {
  if (!data.constraints[0]) return quiet("No constraint is shown.");
  const tops = new Set([...view.found].map((row) => row.top));
  const seen = new Set();
  const drawings = [];
  for (const top of tops) {
    if (top.links[0] && !seen.has(top)) {
      drawings.push(reachFrom(top));
      drawings.at(-1).forEach((member) => seen.add(member));
    }
  }
  const constraints = data.constraints.filter(
    ({ id, text, from, to }) => tops.has(from) || tops.has(to) || view.matches(id) || view.matches(text),
  );
  constraints.sort((a, b) => view.matches(b.id) - view.matches(a.id));
  const [pictures, lines] = [html("div", { class: "drawings" }), html("div", { class: "constraints" })];
  return (
    constraints[0] && [
      drawings[0] && [legend(), pictures, paged(pictures, drawings, 8, (joined) => drawing(joined, view))],
      lines,
      paged(lines, constraints, 10, constraintLine),
    ]
  );
}
