// What the panel says of a resource, and of a score.

const linkButton = (text, onclick) => html("button", { class: "link", type: "button", onclick }, text);
const tableRow = (tag, ...contents) =>
  html(
    "tr",
    {},
    contents.map((content) => html(tag, {}, content)),
  );

function answerOf(row) {
  const lines = row.answer.map((line) => html("p", { class: line.startsWith(" ") && "clause" }, line));
  return [html("h3", {}, "Why"), html("div", { class: "answer" }, lines)];
}

/** What follows "on": a node, and what the status records of a resource's failures there. */
function failureText({ node, state, count, has_expired, last, time }) {
  const facts = [AILMENTS[state]?.text, count && `fail count ${count}`, has_expired && "expired"].filter(Boolean);
  const latest = [time, last && `(${last})`].filter(Boolean).join(" ");
  const lines = [facts.join(", "), latest && `${state === "degraded" ? "reported" : "last failure"} ${latest}`];
  return `${data.nodes[node].name}: ${lines.filter(Boolean).join("; ")}.`;
}

function failuresOf(row) {
  if (!row.failures[0]) return [];
  const holder = html("div", { class: "failures" });
  const line = (failure) => html("p", {}, `On ${failureText(failure)}`);
  return [html("h3", {}, "Failures"), holder, paged(holder, row.failures, 6, line)];
}

const constraintLine = ({ id, text }) => html("p", {}, text, " ", html("code", { class: "quiet" }, id));

function constraintsOf(top) {
  if (!top.constraints[0]) return [];
  const holder = html("div", { class: "constraints" });
  return [html("h3", {}, "Constraints"), holder, paged(holder, top.constraints, 20, constraintLine)];
}

function amountText({ amount, replaces }) {
  if (amount === undefined) return "…";
  if (replaces) return `= ${scoreText(amount)}`;
  return amount >= 0 ? `+${scoreText(amount)}` : scoreText(amount);
}

/** The lines of a table of `explain` that bear on one node. The parts of a line are in it already. */
function promotionLines(lines, name, depth) {
  return lines
    .filter((line) => Object.hasOwn(line.entries, name))
    .map((line) => {
      const amount = amountText(line.entries[name]);
      const attributes = { class: depth > 0 && "part", style: `--depth: ${depth}` };
      const row = fill(tableRow("td", line.cause, depth > 0 ? `(${amount})` : amount), attributes, []);
      return [row, promotionLines(line.parts, name, depth + 1)];
    });
}

/** The causes of the promotion scores, on the node with that name first. */
function promotionOf({ promotion }, first) {
  if (!promotion) return [];
  const table = (name) =>
    html(
      "table",
      { class: "promotion-causes" },
      html("thead", {}, tableRow("th", `On ${name}`, "Change")),
      html("tbody", {}, promotionLines(promotion.lines, name, 0)),
      html("tfoot", {}, tableRow("td", "Promotion score", scoreText(promotion.scores[name] ?? 0))),
    );
  const names = [...promotion.nodes].sort((a, b) => (b === first) - (a === first));
  const holder = html("div");
  return [html("h3", {}, "Promotion"), holder, paged(holder, names, 6, table)];
}

function showRow(row, from) {
  const inside = row.top.name !== row.name && `in the ${row.top.kind} ${row.top.name}`;
  const facts = [row.agent, inside, row.line && `line ${row.line}`].filter(Boolean).join(" · ");
  const content = [quiet(facts), answerOf(row), failuresOf(row), promotionOf(row.top), constraintsOf(row.top)];
  showDetails(row.name, content, from);
}

function changeLine(change, position) {
  const follow = () => showCell(data.rows[change.row], change.node ?? position);
  const text = change.later ? `then ${change.text}` : change.text;
  const cause = change.row === undefined ? text : linkButton(text, follow);
  return tableRow("td", cause, amountText(change), scoreText(change.total));
}

function stateWarning(node) {
  if (node.state === "online") return undefined;
  const consequence = node.usable ? "" : ", so nothing is put there, whatever its score";
  return html("p", { class: "warning" }, `${node.name} is ${stateText(node)}${consequence}.`);
}

/** The causes of one score. `position` is the node's. */
function showCell(row, position, from) {
  const node = data.nodes[position];
  const { score, changes } = cellOf(row, position);
  const lines = (wanted) => changes.filter(wanted).map((change) => changeLine(change, position));
  const causes = html(
    "table",
    { class: "causes" },
    html("thead", {}, tableRow("th", "Cause", "Change", "Total")),
    html(
      "tbody",
      {},
      lines((change) => !change.later),
    ),
    html(
      "tfoot",
      {},
      tableRow("td", "Score", "", scoreText(score)),
      lines((change) => change.later),
    ),
  );
  const content = [
    stateWarning(node),
    score === false ? quiet("Nothing allows it on this node, so it has no score here.") : causes,
    score === 0 && !changes.length && quiet("Nothing speaks for or against this node."),
  ];
  const title = `${row.instances[row.shown?.[position] ?? 0].id} on ${node.name}`;
  showDetails(title, [content, answerOf(row), promotionOf(row.top, node.name), constraintsOf(row.top)], from);
}
