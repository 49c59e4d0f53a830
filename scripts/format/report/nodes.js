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

const AILMENTS = {
  ignored: { text: "failed, which is ignored", tone: "error" },
  degraded: { text: "degraded", tone: "warning" },
};

const isUnhealthy = (node) => node.bad_health !== undefined;
const stateText = (node) => STATE_TEXTS[node.state] ?? node.state;
const toneOf = (node) => STATE_TONES[node.state] ?? "warning";

const nodeNames = (copies) => copies.map((copy) => data.nodes[copy.node].name).join(", ");

/** The failures that still count against a resource, and that nothing else on the page tells of. */
const pastFailures = (row) =>
  row.instances.some((instance) => instance.has_failed)
    ? []
    : row.failures.filter(({ state, has_expired }) => !state && !has_expired);

/** An instance of a clone tells only of its own node. */
function pastRemark(row, node) {
  const past = pastFailures(row).filter((failure) => failure.node === node || !row.instances[1]);
  const { count, node: where } = past.find((failure) => failure.node === node) ?? past[0] ?? {};
  if (where === undefined) return undefined;
  return (count ? `fail count ${count}` : "failed before") + (where === node ? "" : ` on ${data.nodes[where].name}`);
}

function doubleRemark(row, node) {
  const { name } = data.nodes[node];
  const isCalled = (resource) => resource === row.name || resource === row.service;
  const double = data.doubles.find(({ resource, nodes }) => isCalled(resource) && nodes.includes(name));
  return double && `${double.promoted ? "promoted" : "active"} ${double.nodes[2] ? "too often" : "twice"}`;
}

/** What there is to say of a copy that is changing, or is not as it should be. Each remark may have a tone. */
function remarksOn(row, { instance, node, unknown }) {
  const left = instance.before.filter((copy) => copy.node !== node);
  const isNews = instance.change && !(data.about.lacks_status && instance.change === "start");
  const { under_way } = instance;
  const elsewhere = under_way && under_way.node !== node ? ` on ${nodeNames([under_way])}` : "";
  return [
    { text: doubleRemark(row, node), tone: "error" },
    { text: instance.has_failed && "failed", tone: "error" },
    { ...AILMENTS[instance.ailment] },
    { text: under_way && under_way.text + elsewhere, tone: "warning" },
    { text: isNews && CHANGES[instance.change] + (left[0] ? ` from ${nodeNames(left)}` : ""), tone: "changing" },
    { text: unknown && "state unknown", tone: "error" },
    { text: pastRemark(row, node), tone: "warning" },
    { text: instance.unmanaged && "unmanaged" },
  ].filter(({ text }) => text);
}

function chip({ row, copy, remarks }) {
  const isPromoting = copy.instance.under_way?.action === "promote";
  const tones = remarks.map(({ tone }) => tone);
  const tone = classes(tones.includes("changing") && "changing", gravest(tones));
  return html(
    "button",
    { type: "button", class: tone, onclick: (event) => showRow(row, event.currentTarget) },
    copy.role === "Promoted" && !isPromoting && html("span", { role: "img", "aria-label": "promoted" }, "★ "),
    row.name,
    remarks[0] && [" ", html("small", {}, remarks.map(({ text }) => text).join(", "))],
  );
}

/** What a node that is cut off, but not fenced, ran when it was last heard of. */
function strays(node) {
  const copies = data.cut_off?.may_run.filter((copy) => copy.node === node.name) ?? [];
  const names = copies.map(({ id, promoted }) => (promoted ? `${id} (promoted)` : id));
  return names[0] && html("p", { class: "strays error" }, `It is alive, and may still run ${names.join(", ")}.`);
}

function nodeStatus(node) {
  const isAssumed = data.about.lacks_status && node.state === "online";
  const states = [node.kind, isAssumed ? "taken as online" : stateText(node), isUnhealthy(node) && "unhealthy"];
  const tone = gravest([toneOf(node), isUnhealthy(node) && "warning"]) ?? (isAssumed ? "quiet" : toneOf(node));
  return html("span", { class: tone }, states.filter(Boolean).join(", "));
}

function nodeCard({ node, entries }) {
  const chips = html("div", { class: "chips" });
  const rank = ({ remarks }) => {
    if (gravest(remarks.map(({ tone }) => tone))) return 0;
    return remarks[0] ? 1 : 2;
  };
  entries.sort((a, b) => rank(a) - rank(b));
  const more = paged(chips, entries, data.nodes.length > 12 ? 6 : 24, chip);
  const fencing = data.fenced.find((fenced) => fenced.node === node.name);
  return html(
    "div",
    { class: classes("card", node.state !== "online" && "down") },
    html("h3", {}, node.name, nodeStatus(node)),
    fencing?.why && quiet(fencing.why),
    isUnhealthy(node) && html("p", { class: "health warning" }, node.bad_health),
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
      const { isNamed, entries } = cards[copy.node];
      if (isNamed || view.found.has(row)) entries.push({ row, copy, remarks: remarksOn(row, copy) });
    }
  }
  const shown = cards.filter((card) => card.isNamed || card.entries[0]);
  const heldBack = heldBackCard(view);
  const holder = html("div", { class: "cards" });
  return (shown[0] || heldBack) && [holder, paged(holder, shown, 40, nodeCard), heldBack];
}
