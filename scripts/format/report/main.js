// The totals, the search, the theme and the keys. Each section is a function from a view to its content.

const SECTIONS = {
  nodes: nodesSection,
  scores: scoresSection,
  graph: graphSection,
  sweep: sweepSection,
  findings: findingsSection,
};
const byId = (id) => document.getElementById(id);

/** What a search leaves: the resources whose name, agent or constraints match, and the nodes whose name does. */
function viewOf(query) {
  const matches = (text) => text !== undefined && text.toLowerCase().includes(query);
  const changes = data.changes.map((change) => change.row === undefined && matches(change.text));
  const cells = data.cells.map((cell) => cell.some((change, i) => i > 0 && changes[change]));
  const tops = new Set(data.tops.filter((top) => matches(top.name)));
  const named = data.rows.filter((row) => matches(row.name) || tops.has(row.top));
  const everyNode = data.nodes.map((_, position) => position);
  const nodes = everyNode.filter((position) => matches(data.nodes[position].name));
  // A name comes first: the ids of constraints are mostly made of the names of other resources and of nodes.
  const isAbout = (row) =>
    matches(row.agent) || row.cells.some((cell) => cells[cell]) || row.top.links.some((link) => matches(link.id));
  const found = named[0] || nodes.length ? named : data.rows.filter(isAbout);
  const narrowsNodes = query !== "" && nodes.length > 0 && !found[0];
  const rows = narrowsNodes ? data.rows : found;
  return {
    matches,
    rows,
    tops: new Set(rows.map((row) => row.top)),
    nodes: narrowsNodes ? nodes : everyNode,
    narrowsRows: query !== "" && !narrowsNodes,
    narrowsNodes,
  };
}

function render() {
  const query = byId("search").value.trim().toLowerCase();
  const view = viewOf(query);
  for (const [id, section] of Object.entries(SECTIONS)) {
    const content = byId(id).querySelector(".content");
    content.replaceChildren();
    fill(content, {}, [section(view) ?? quiet(query ? "Nothing matches." : "There is none.")]);
  }
  const count = view.narrowsNodes ? plural(view.nodes.length, "node") : plural(view.rows.length, "resource");
  byId("matches").textContent = query && `The search leaves ${count}.`;
}

function totals() {
  const total = (section, figure, caption, tone) =>
    html("a", { class: "card", href: `#${section}` }, html("b", { class: tone }, String(figure)), caption);
  const online = data.nodes.filter((node) => node.state === "online").length;
  const running = data.rows.filter((row) => row.running[0]).length;
  const isShort = data.rows.some((row) => !row.running[0] && !row.disabled);
  const changes = data.rows.flatMap((row) => row.copies).filter((copy) => copy.change).length;
  const traps = data.findings?.filter((finding) => finding.level !== "note").length;
  const failures = data.sweep?.failures;
  const harms = failures && harmful(failures).length;
  const isInDoubt = harms === 0 && !data.sweep.verdict.passed;
  return [
    total(
      "nodes",
      `${online} of ${data.nodes.length}`,
      data.quorum === false ? "nodes online, no quorum" : "nodes online",
      data.quorum === false && "error",
    ),
    total("nodes", `${running} of ${data.rows.length}`, "resources running", isShort && "error"),
    total("nodes", changes, changes === 1 ? "change to come" : "changes to come"),
    data.unverified && total("nodes", data.unverified.length, "masked, and may restart", "warning"),
    isInDoubt
      ? total("sweep", "No pass", "in the sweep of failures", "warning")
      : failures && total("sweep", `${harms} of ${failures.length}`, "failures do harm", harms > 0 && "warning"),
    data.findings &&
      total("findings", traps, traps === 1 ? "error or warning" : "errors, warnings", traps > 0 && "warning"),
  ];
}

function setDark(isDark) {
  document.documentElement.classList.toggle("dark", isDark);
  byId("theme").setAttribute("aria-pressed", isDark);
}

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
setDark(prefersDark.matches);
prefersDark.addEventListener("change", () => setDark(prefersDark.matches));
byId("theme").addEventListener("click", () => setDark(!document.documentElement.classList.contains("dark")));

byId("search").addEventListener("input", render);
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape" && !panel.hidden) {
    event.preventDefault();
    closeDetails();
  } else if (event.key === "/" && event.target !== byId("search") && !(event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    byId("search").select();
    byId("search").focus();
  }
});

document.querySelector("h1").textContent = data.cluster ?? data.file;
document.title = `${data.cluster ?? data.file}: Roost report`;
byId("about").textContent = [
  `${data.file}, as ${data.profile} places it`,
  ...data.notes,
  `Roost ${data.version}`,
].join(" · ");
if (!hasPromotion()) document.querySelectorAll(".promotion").forEach((legend) => legend.remove());
fill(byId("totals"), {}, totals());
render();
