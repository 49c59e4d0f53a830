// The heat map: a resource a row, a node a column. Every cell also has its score as text.

/** From faint at 1 to strong at INFINITY, by the number of digits. */
const heatOf = (score) => (0.12 + (0.4 * Math.log10(Math.abs(score))) / 6).toFixed(2);

function scoreCell(row, { position }) {
  const score = data.cells[row.cells[position]][0];
  const copy = row.running.find((running) => running.node === position);
  const mark = !copy ? "" : copy.role === "Promoted" ? "★ " : "● ";
  const tone = score === -INFINITY ? "banned" : score > 0 ? "up" : score < 0 ? "low" : "zero";
  return html(
    "td",
    { class: copy ? `${tone} runs` : tone, style: (tone === "up" || tone === "low") && `--heat: ${heatOf(score)}` },
    mark + (score === false ? "·" : scoreText(score)),
  );
}

function rowHeading(row) {
  const notes = [row.top.kind === "group" && row.top.name, row.copies[1] && `×${row.copies.length}`];
  return [
    row.name,
    notes.filter(Boolean).map((note) => html("small", {}, note)),
    !row.running[0] && html("small", {}, "not running"),
  ];
}

function scoresSection(view) {
  const columns = view.nodes.map((position) => {
    const node = data.nodes[position];
    const state = node.state !== "online" && html("small", { class: toneOf(node) }, node.state);
    return { position, heading: [node.name, state] };
  });
  if (!view.rows[0] || !columns[0]) return undefined;
  return grid({
    label: "Scores",
    corner: "Resource",
    rows: view.rows,
    columns,
    heading: rowHeading,
    cell: scoreCell,
    open: (row, column, cell) => showCell(row, column.position, cell),
  });
}
