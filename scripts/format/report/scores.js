// The heat map: a resource a row, a node a column. Every cell also has its score as text.

/** From faint at 1 to strong at INFINITY, by the number of digits. */
const heatOf = (score) => (0.12 + (0.4 * Math.log10(Math.abs(score))) / 6).toFixed(2);

function heatCell(node, score, mark, remark) {
  let tone = "zero";
  if (!node.usable) tone = "closed";
  else if (score === -INFINITY) tone = "banned";
  else if (score > 0) tone = "up";
  else if (score < 0) tone = "low";
  return html(
    "td",
    { class: classes(tone, mark && "runs"), style: (tone === "up" || tone === "low") && `--heat: ${heatOf(score)}` },
    mark && `${mark} `,
    score === false ? "·" : scoreText(score),
    remark && html("small", {}, remark),
  );
}

const copiesOn = (row, position) => row.running.filter((copy) => copy.node === position);
const isPromoted = (copy) => copy.role === "Promoted";

function scoreCell(row, position) {
  const { score, changes } = cellOf(row, position);
  const copies = copiesOn(row, position);
  const last = changes.at(-1);
  const remark = last?.later && last.total !== score && `then ${scoreText(last.total)}`;
  return heatCell(data.nodes[position], score, copies[0] && (copies.some(isPromoted) ? "★" : "●"), remark);
}

function promotionCell({ promotion, rows }, position) {
  const node = data.nodes[position];
  const score = Object.hasOwn(promotion.scores, node.name) && promotion.scores[node.name];
  return heatCell(node, score, rows.some((row) => copiesOn(row, position).some(isPromoted)) && "★");
}

function lineHeading({ row, isPromotion }) {
  if (isPromotion) return [breakable(row.top.name), html("small", {}, "promotion")];
  const wanted = row.instances.filter((instance) => !instance.surplus).length;
  const notes = [row.top.kind === "group" && row.top.name, wanted > 1 && `×${wanted}`, !row.copies[0] && "not running"];
  return [breakable(row.name), notes.filter(Boolean).map((note) => html("small", {}, note))];
}

function openLine({ row, isPromotion }, { position }, cell) {
  if (!isPromotion) return showCell(row, position, cell);
  const promoted = row.top.rows.find((other) => other.running.some(isPromoted)) ?? row;
  const causes = promotionOf(row.top, data.nodes[position].name);
  showDetails(`Promotion of ${row.top.name}`, [causes, answerOf(promoted)], cell);
}

function scoresSection(view) {
  const columns = view.columns.map((position) => {
    const node = data.nodes[position];
    const state = node.state !== "online" && html("small", { class: toneOf(node) }, stateText(node));
    return { position, heading: [breakable(node.name), state] };
  });
  if (!view.rows[0] || !columns[0]) return undefined;
  const lines = [];
  for (const [i, row] of view.rows.entries()) {
    lines.push({ row });
    if (row.top.promotion && view.rows[i + 1]?.top !== row.top) lines.push({ row, isPromotion: true });
  }
  return grid({
    label: "Scores",
    corner: "Resource",
    rows: lines,
    columns,
    heading: lineHeading,
    cell: ({ row, isPromotion }, { position }) =>
      isPromotion ? promotionCell(row.top, position) : scoreCell(row, position),
    open: openLine,
  });
}
