// A card for each node with what runs on it, and one for all that is stopped.

const STATE_TEXTS = { fenced: "to be fenced", standby: "in standby", maintenance: "in maintenance" };
const STATE_TONES = { online: "good", fenced: "error", unclean: "error", offline: "quiet" };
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

/** Says something of a copy that is changing, or that is stopped in part or on purpose. */
function remarkOn(row, copy) {
  if (copy.role === "Unknown") return "state unknown";
  if (copy.change) {
    const source =
      copy.from !== undefined && `${copy.node === undefined ? "on" : "from"} ${data.nodes[copy.from].name}`;
    return [CHANGES[copy.change], source].filter(Boolean).join(" ");
  }
  if (copy.node !== undefined) return "";
  if (row.disabled) return "disabled";
  return row.copies[1] ? `${row.copies.length - row.running.length} of ${row.copies.length} instances` : "";
}

function chip({ row, copy }) {
  const remark = remarkOn(row, copy);
  return html(
    "button",
    { type: "button", class: copy.change && "changing", onclick: (event) => showRow(row, event.currentTarget) },
    copy.role === "Promoted" && html("span", { role: "img", "aria-label": "promoted" }, "★ "),
    row.name,
    remark !== "" && [" ", html("small", {}, remark)],
  );
}

function nodeCard(title, status, entries, kind) {
  const chips = html("div", { class: "chips" });
  const rank = ({ row, copy }) => (copy.change ? 0 : row.running[0] ? 2 : 1);
  entries.sort((a, b) => rank(a) - rank(b));
  const more = paged(chips, entries, data.nodes.length > 12 && kind !== "idle" ? 6 : 24, chip);
  return html("div", { class: `card ${kind}` }, html("h3", {}, title, status), chips, more);
}

function nodesSection(view) {
  const entries = data.nodes.map(() => []);
  const stopped = [];
  for (const row of view.rows) {
    for (const copy of row.running) entries[copy.node].push({ row, copy });
    const idle = row.copies.filter((copy) => copy.node === undefined);
    if (idle[0]) stopped.push({ row, copy: idle.find((copy) => copy.change) ?? idle[0] });
  }
  const cards = view.nodes
    .filter((position) => !view.narrowsRows || entries[position][0])
    .map((position) => () => {
      const node = data.nodes[position];
      const status = html("span", { class: toneOf(node) }, [node.kind, stateText(node)].filter(Boolean).join(", "));
      return nodeCard(node.name, status, entries[position], node.state === "online" ? "live" : "down");
    });
  if (stopped[0] && !view.narrowsNodes) {
    cards.unshift(() => nodeCard("Not running", html("span", { class: "quiet" }, stopped.length), stopped, "idle"));
  }
  const holder = html("div", { class: "cards" });
  return cards[0] && [holder, paged(holder, cards, 40, (make) => make())];
}
