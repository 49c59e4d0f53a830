// The head of the page, the theme, the keys and printing. Each section is a function from a view to its content.

const SECTIONS = {
  nodes: nodesSection,
  transition: transitionSection,
  scores: scoresSection,
  graph: graphSection,
  sweep: sweepSection,
  findings: findingsSection,
};
const byId = (id) => document.getElementById(id);
const isWhatIf = data.what_if.length > 0;

function render() {
  const term = byId("search").value.trim();
  const view = viewOf(term.toLowerCase());
  for (const [id, section] of Object.entries(SECTIONS)) {
    const content = byId(id).querySelector(".content");
    content.replaceChildren();
    fill(content, {}, [section(view) ?? quiet(view.query ? "Nothing matches." : "There is none.")]);
  }
  const counts = `${plural(view.found.size, "resource")} and ${plural(view.named.length, "node")}`;
  byId("matches").textContent = term && printable(`The search for “${term}” finds ${counts}.`);
}

function about() {
  const { written, planned_for } = data.about;
  const facts = [
    `${data.file}, as ${data.profile} places it`,
    written && `last written ${written}`,
    planned_for && `planned for ${planned_for}`,
    `Roost ${data.version}`,
  ];
  return facts.filter(Boolean).join(" · ");
}

function whatIf() {
  const options = data.what_if.map((option) => [html("code", {}, option), " "]);
  const caution = "This is not the cluster as it is, but what would become of it.";
  return html("p", { id: "what-if", class: "card" }, html("b", {}, "What if "), options, html("span", {}, caution));
}

/** All that the command said on standard error, and what the whole cluster suffers from. */
function remarks() {
  const all = [
    ...data.doubles.map(({ text }) => ({ level: "error", text })),
    data.cut_off && { level: data.cut_off.is_harmful ? "error" : "warning", text: data.cut_off.text },
    data.quorum_loss && { level: "error", text: data.quorum_loss.text },
    ...data.stalls.map((stall) => ({ level: "error", text: `the cluster never finishes: ${stall}` })),
    data.about.pause && { level: "warning", text: data.about.pause.text },
    ...data.under_way.map(({ id, text }) => ({ level: "warning", text: `${id} ${text}, which is taken to succeed` })),
    ...data.remarks.filter(({ level }) => level === "warning"),
    ...data.remarks.filter(({ level }) => level !== "warning"),
    ...data.notes.map((text) => ({ level: "note", text })),
  ].filter(Boolean);
  const holder = html("div", { id: "remarks" });
  const line = ({ level, text }) =>
    html("p", {}, html("b", { class: level }, LEVEL_MARKS[level]), " ", html("span", {}, text));
  return [holder, paged(holder, all, 8, line)];
}

/** Paper has no panel to open. The instances of a cloned group share their answer. */
function reasons() {
  const failures = (row) => row.failures.map((failure) => `${row.name} on ${failureText(failure)}`);
  const answers = new Set(data.rows.map((row) => [...row.answer, ...failures(row)].join("\n")));
  return [...answers].map((answer) => html("p", {}, answer));
}

/** A list that is shown in full may bring further lists with it. */
function showEverything() {
  let button;
  while ((button = document.querySelector("main .more:not([hidden])"))) button.showAll();
  for (const earlier of document.querySelectorAll(".earlier:not([hidden]) + .scroller + .more")) earlier.showAll();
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
    if (coversPage.matches && !panel.hidden) closeDetails();
    byId("search").select();
    byId("search").focus();
  }
});

// The header stays in place, and may wrap. What is scrolled into view must end up below it.
new ResizeObserver(([{ target }]) => {
  document.documentElement.style.setProperty("--header", `${target.offsetHeight}px`);
}).observe(document.querySelector("header"));
addEventListener("beforeprint", showEverything);

const title = printable(data.about.name ?? data.file) + (isWhatIf ? ": what if" : "");
const hasPromotion = data.tops.some((top) => top.promotion);
document.querySelector("h1").textContent = title;
document.title = `${title} · Roost report`;
if (!hasPromotion) document.querySelectorAll(".promotion").forEach((legend) => legend.remove());
fill(byId("about"), {}, [about()]);
fill(byId("notices"), {}, [isWhatIf && whatIf(), remarks()]);
fill(byId("totals"), {}, totals());
fill(byId("reasons"), {}, reasons());
render();
