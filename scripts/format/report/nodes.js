// A card for each node with what runs on it, and the list of what is held back.

const STATE_TEXTS = { fenced: "to be fenced", standby: "in standby", maintenance: "in maintenance" };
const STATE_TONES = { online: "good", fenced: "error", unclean: "error", "cut off": "error", offline: "quiet" };
const CHANGES = {
  start: "starts",
  stop: "stops",
  move: "moves",
  migrate: "migrates",
  restart: "restarts",
  reload: "reloads",
  recover: "recovers",
  promote: "is promoted",
  demote: "is demoted",
};

const stateText = (node) => STATE_TEXTS[node.state] ?? node.state;
const toneOf = (node) => STATE_TONES[node.state] ?? "warning";

const nodeNames = (copies) => copies.map((copy) => data.nodes[copy.node].name).join(", ");

/** Says something of a copy that is changing, or is not as it should be. */
function remarkOn({ instance, node, unknown }) {
  const left = instance.before.filter((copy) => copy.node !== node);
  const change = instance.change && CHANGES[instance.change] + (left[0] ? ` from ${nodeNames(left)}` : "");
  const failure = instance.has_failed && "failed";
  const remarks = [failure, change, unknown && "state unknown", instance.unmanaged && "unmanaged"];
  return remarks.filter(Boolean).join(", ");
}

function chip({ row, copy }) {
  const remark = remarkOn(copy);
  const tone = classes(copy.instance.change && "changing", (copy.unknown || copy.instance.has_failed) && "error");
  return html(
    "button",
    { type: "button", class: tone, onclick: (event) => showRow(row, event.currentTarget) },
    copy.role === "Promoted" && html("span", { role: "img", "aria-label": "promoted" }, "★ "),
    row.name,
    remark !== "" && [" ", html("small", {}, remark)],
  );
}

/** What a node that is cut off, but not fenced, ran when it was last heard of. */
function strays(node) {
  const copies = data.cut_off?.may_run.filter((copy) => copy.node === node.name) ?? [];
  const names = copies.map(({ id, promoted }) => (promoted ? `${id} (promoted)` : id));
  return names[0] && html("p", { class: "strays error" }, `It is alive, and may still run ${names.join(", ")}.`);
}

function nodeCard({ node, entries }) {
  const status = html("span", { class: toneOf(node) }, [node.kind, stateText(node)].filter(Boolean).join(", "));
  const chips = html("div", { class: "chips" });
  const rank = ({ copy }) => (remarkOn(copy) === "" ? 1 : 0);
  entries.sort((a, b) => rank(a) - rank(b));
  const more = paged(chips, entries, data.nodes.length > 12 ? 6 : 24, chip);
  const fencing = data.fenced.find((fenced) => fenced.node === node.name);
  return html(
    "div",
    { class: classes("card", node.state !== "online" && "down") },
    html("h3", {}, node.name, status),
    fencing?.why && quiet(fencing.why),
    strays(node),
    chips,
    more,
  );
}

function heldBackLine({ id, state, reason }) {
  const row = rowOf(id);
  const instance = row.instances.find((other) => other.id === id);
  const stop = instance.change === "stop" && `stops on ${nodeNames(instance.before)}`;
  return html(
    "p",
    {},
    linkButton(id, (event) => showRow(row, event.currentTarget)),
    " ",
    html("b", { class: row.disabled ? "quiet" : "error" }, state),
    stop && html("small", {}, ` (${stop})`),
    reason && [": ", html("span", {}, reason)],
  );
}

/** What is stopped, blocked or not promoted, as in `roost place`. What is disabled on purpose comes last. */
function heldBackCard(view) {
  const entries = data.held_back.filter(({ id }) => view.found.has(rowOf(id)));
  entries.sort((a, b) => Boolean(rowOf(a.id).disabled) - Boolean(rowOf(b.id).disabled));
  const holder = html("div");
  const count = plural(entries.length, "resource or instance", "resources or instances");
  const more = paged(holder, entries, 6, heldBackLine);
  return entries[0] && html("div", { class: "card held-back" }, html("h3", {}, `Held back: ${count}`), holder, more);
}

function nodesSection(view) {
  const cards = data.nodes.map((node, position) => ({ node, isNamed: view.named.includes(position), entries: [] }));
  for (const row of data.rows) {
    for (const copy of row.copies) {
      if (cards[copy.node].isNamed || view.found.has(row)) cards[copy.node].entries.push({ row, copy });
    }
  }
  const shown = cards.filter((card) => card.isNamed || card.entries[0]);
  const heldBack = heldBackCard(view);
  const holder = html("div", { class: "cards" });
  return (shown[0] || heldBack) && [holder, paged(holder, shown, 40, nodeCard), heldBack];
}
