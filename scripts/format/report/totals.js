// The tiles at the top. Each has a figure, what that counts, and a line for whatever gives it its colour.

const ONLINE_STATES = ["online", "standby", "maintenance"];

const countOf = (items, test) => items.filter(test).length;

/** A line of a tile, or nothing if there is nothing to count. */
const tally = (count, text, tone) => count > 0 && { text: `${count} ${text}`, tone };

/** The figure takes the gravest tone of its own and those of its lines. */
function tile(section, figure, caption, lines = [], tone = undefined) {
  const shown = lines.filter(Boolean);
  const tones = [tone, ...shown.map((line) => line.tone)];
  return html(
    "a",
    { class: "card", href: `#${section}` },
    html("b", { class: gravest(tones) }, String(figure)),
    html("span", {}, caption),
    shown.map((line) => html("small", { class: line.tone }, line.text)),
  );
}

function nodesTile() {
  const isOnline = (node) => ONLINE_STATES.includes(node.state);
  const states = new Set(data.nodes.map((node) => node.state).filter((state) => state !== "online"));
  const lines = [...states].map((state) => {
    const nodes = data.nodes.filter((node) => node.state === state);
    return tally(nodes.length, `${isOnline(nodes[0]) ? "of them " : ""}${stateText(nodes[0])}`, toneOf(nodes[0]));
  });
  return tile("nodes", `${countOf(data.nodes, isOnline)} of ${data.nodes.length}`, "nodes online", [
    ...lines,
    tally(countOf(data.nodes, (node) => isOnline(node) && isUnhealthy(node)), "of them unhealthy", "warning"),
    data.about.lacks_status && { text: "assumed, for lack of a status" },
    data.about.pause && { text: `the cluster is ${data.about.pause.state}`, tone: "warning" },
    data.quorum === false && { text: "no quorum", tone: "error" },
    data.about.is_fencing_off && { text: "fencing is off", tone: "warning" },
  ]);
}

function resourcesTile() {
  const instances = data.rows.flatMap((row) => row.instances);
  const wanted = instances.filter((instance) => instance.works || !instance.surplus);
  const idle = wanted.filter((instance) => !instance.works);
  const disabled = countOf(idle, ({ id }) => rowOf(id).disabled);
  const working = wanted.length - idle.length;
  const workingNow = countOf(instances, (instance) => instance.works_now);
  const heldBack = (state) => data.held_back.filter((entry) => entry.state === state);
  const unpromoted = new Set(heldBack("unpromoted").map(({ id }) => rowOf(id).top));
  const lines = [
    data.about.lacks_status && { text: "what runs now is not known" },
    !data.about.lacks_status && workingNow !== working && { text: `${workingNow} running now` },
    tally(countOf(data.doubles, ({ promoted }) => promoted), "promoted twice", "error"),
    tally(countOf(data.doubles, ({ promoted }) => !promoted), "active twice", "error"),
    tally(countOf(instances, (instance) => instance.has_failed), "failed", "error"),
    ...Object.entries(AILMENTS).map(([name, { text, tone }]) =>
      tally(countOf(instances, ({ ailment }) => ailment === name), text, tone),
    ),
    tally(countOf(data.rows, (row) => pastFailures(row)[0]), "failed before", "warning"),
    tally(heldBack("blocked").length, "blocked", "error"),
    unpromoted.size > 0 && { text: `none promoted in ${plural(unpromoted.size, "clone")}`, tone: "error" },
    tally(disabled, "disabled"),
  ];
  const tone = idle.length > disabled && "error";
  return tile("nodes", `${working} of ${wanted.length}`, "resources and instances will run", lines, tone);
}

function changesTile() {
  const changes = countOf(data.rows.flatMap((row) => row.instances), (instance) => instance.change);
  return tile("transition", changes, changes === 1 ? "change to come" : "changes to come", [
    data.about.lacks_status && { text: "if nothing runs yet" },
    tally(data.under_way.length, "still under way", "warning"),
    data.unverified && tally(data.unverified.length, "masked, and may restart", "warning"),
    data.stalls[0] && { text: "never finishes", tone: "error" },
  ]);
}

function outagesTile({ count, endless, longest, already }) {
  if (data.about.lacks_status && count === 0) return tile("transition", "Unknown", "outages, for lack of a status");
  return tile("transition", count, count === 1 ? "outage" : "outages", [
    tally(endless, "for good", "error"),
    longest && { text: `${endless > 0 ? "otherwise " : ""}at most ${longest}`, tone: "warning" },
    !data.about.lacks_status && tally(already, `${count > 0 ? "more " : ""}down already`, "warning"),
  ]);
}

function sweepTile({ outcome, failures, only, beforehand }) {
  const losing = countOf(failures, (failure) => failure.losses[0]);
  const lines = [
    beforehand && { text: beforehand, tone: "error" },
    only && { text: `no ${only === "nodes" ? "resource" : "node"} was made to fail` },
  ];
  if (outcome === "untested") return tile("sweep", "Unproven", "the sweep cannot vouch for it", lines, "warning");
  if (outcome === "lost" && losing === 0) return tile("sweep", "Not passed", "by the sweep", lines);
  const kind = { nodes: "node ", resources: "resource " }[only] ?? "";
  const caption = `${kind}${failures.length === 1 ? "failure" : "failures"} would lose a service`;
  return tile("sweep", `${losing} of ${failures.length}`, caption, lines, losing > 0 && "error");
}

function findingsTile(findings) {
  const inFile = findings.filter(({ only }) => only !== "after");
  const at = (wanted) => countOf(inFile, ({ level }) => level === wanted);
  const line = (level, tone) => at(level) > 0 && { text: plural(at(level), level), tone };
  const added = findings.filter(({ only }) => only === "after");
  return tile("findings", inFile.length, `${inFile.length === 1 ? "finding" : "findings"} in the file`, [
    line("error", "error"),
    line("warning", "warning"),
    line("note"),
    tally(added.length, "more after the events", added.some(({ level }) => level !== "note") && "warning"),
  ]);
}

const totals = () => [
  nodesTile(),
  resourcesTile(),
  changesTile(),
  data.transition && outagesTile(data.transition.outages),
  data.sweep && sweepTile(data.sweep),
  data.findings && findingsTile(data.findings),
];
