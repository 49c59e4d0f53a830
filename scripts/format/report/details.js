// The panel at the side, which says why.

const panel = document.getElementById("details");
let opener;

/** The page gets narrower beside the panel, so it is scrolled to keep what was chosen under the pointer. */
function setPanelHidden(isHidden) {
  const offset = () => opener?.getBoundingClientRect().top ?? 0;
  const before = offset();
  panel.hidden = isHidden;
  scrollBy(0, offset() - before);
  opener?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

function closeDetails() {
  setPanelHidden(true);
  opener?.classList.remove("open");
  opener?.focus();
  opener = undefined;
}

/** Without `from`, it replaces what the panel shows, and closing still leads back to where that was opened. */
function showDetails(title, content, from) {
  if (from) {
    opener?.classList.remove("open");
    opener = from;
    opener.classList.add("open");
  }
  const close = html("button", { type: "button", onclick: closeDetails }, "Close");
  panel.replaceChildren();
  fill(panel, {}, [close, html("h2", { id: "details-title" }, title), content]);
  setPanelHidden(false);
  panel.scrollTop = 0;
  panel.focus();
}

const linkButton = (text, onclick) => html("button", { class: "link", type: "button", onclick }, text);

function answerOf(row) {
  const lines = row.answer.map((line) => html("p", { class: line.startsWith(" ") && "clause" }, line));
  return [html("h3", {}, "Why"), lines];
}

function constraintsOf(top) {
  if (!top.links.length) return [];
  const holder = html("div");
  const line = (link) => html("p", {}, link.text, " ", html("code", { class: "quiet" }, link.id));
  return [html("h3", {}, "Constraints"), holder, paged(holder, top.links, 10, line)];
}

function showRow(row, from) {
  const inside = row.top.name !== row.name && `in the ${row.top.kind} ${row.top.name}`;
  const facts = [row.agent, inside, row.line && `line ${row.line}`].filter(Boolean).join(" · ");
  showDetails(row.name, [quiet(facts), answerOf(row), constraintsOf(row.top)], from);
}

function changeLine(change, position) {
  const follow = () => showCell(data.rows[change.row], change.node ?? position);
  const sign = change.replaces ? "= " : change.amount >= 0 ? "+" : "";
  return html(
    "tr",
    {},
    html("td", {}, change.row === undefined ? change.text : linkButton(change.text, follow)),
    html("td", {}, change.amount === undefined ? "…" : sign + scoreText(change.amount)),
    html("td", {}, scoreText(change.total)),
  );
}

/** The causes of one score. `position` is the node's. */
function showCell(row, position, from) {
  const node = data.nodes[position];
  const [score, ...changes] = data.cells[row.cells[position]];
  const cells = (tag, ...texts) =>
    html(
      "tr",
      {},
      texts.map((text) => html(tag, {}, text)),
    );
  const causes = html(
    "table",
    {},
    html("thead", {}, cells("th", "Cause", "Change", "Total")),
    html(
      "tbody",
      {},
      changes.map((change) => changeLine(data.changes[change], position)),
    ),
    html("tfoot", {}, cells("td", "Score", "", scoreText(score))),
  );
  const content = [
    node.state !== "online" && html("p", { class: "warning" }, `${node.name} is ${stateText(node)}.`),
    score === false ? quiet("Nothing allows it on this node, so it has no score here.") : causes,
    score === 0 && !changes.length && quiet("Nothing speaks for or against this node."),
  ];
  showDetails(`${row.copies[row.shown?.[position] ?? 0].id} on ${node.name}`, [content, answerOf(row)], from);
}
