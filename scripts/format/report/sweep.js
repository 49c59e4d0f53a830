// The matrix of failures: a failure a row, a resource a column. What is lost comes first.

const MOST_COLUMNS = 40;

const OUTCOMES = {
  passed: { word: "✓ Passed", tone: "good" },
  lost: { word: "✕ Not passed", tone: "error" },
  untested: { word: "? Not shown to be safe", tone: "warning" },
};
const doubts = new Map(data.sweep?.doubts.map((doubt) => [doubt.name, doubt]));

const lossIn = (failure, name) => failure.losses.find((loss) => loss.name === name);
const harmful = (failures) => failures.filter((failure) => failure.harm[0]);

/** What becomes of a service. The sweep vouches for nothing that was stopped before, or that it could not test. */
function fateIn(failure, name) {
  const [loss, doubt] = [lossIn(failure, name), doubts.get(name)];
  if (loss) return { mark: loss.state === "unpromoted" ? "▼" : "✕", tone: "lost", ...loss };
  if (doubt) return { mark: "?", tone: "warning", text: "could not be tested", reason: doubt.reason };
  const takeovers = failure.takeovers.filter(({ resource, to }) => resource === name && to);
  if (takeovers[0]) {
    const reason = takeovers.map(({ from, to }) => `it is promoted on ${to}, in place of ${from}`).join("; ");
    return { mark: "★", text: "taken over", reason };
  }
  if (failure.reduced.includes(name)) {
    return { mark: "○", text: "gone with its node", reason: "it ends with fewer instances, which is no loss" };
  }
  if (failure.disturbed.includes(name)) {
    return { mark: "↻", text: "recovers", reason: "it is moved or restarted, or changes its role" };
  }
  return { mark: "", text: "carries on" };
}

function showFailure(failure, name, from) {
  const line = (fate) => html("p", {}, html("b", {}, fate.name), ` (${fate.text})`, fate.reason && `: ${fate.reason}`);
  const others = failure.losses.filter((loss) => loss.name !== name);
  const holder = html("div");
  const heading = html("h3", {}, lossIn(failure, name) ? "Also lost" : "Lost");
  const content = [
    failure.quorum === false && html("p", { class: "warning" }, "The cluster is left without quorum."),
    line({ name, ...fateIn(failure, name) }),
    others[0] && [heading, holder, paged(holder, others, 10, line)],
  ];
  showDetails(`Failure of ${failure.name}`, content, from);
}

function failureCell(failure, { name }) {
  const { mark, tone, text } = fateIn(failure, name);
  return html("td", { class: tone ?? "quiet", "aria-label": text }, mark);
}

function matrix(failures, names) {
  return grid({
    label: "Failures",
    corner: "Failure of",
    rows: failures,
    columns: names.slice(0, MOST_COLUMNS).map((name) => ({ name, heading: breakable(name) })),
    heading: ({ name, losses }) => [
      breakable(name),
      losses[0] && html("small", {}, `${plural(losses.length, "service")} lost`),
    ],
    cell: failureCell,
    open: (failure, { name }, cell) => showFailure(failure, name, cell),
  });
}

function harmCard({ name, quorum, harm }) {
  const lines = html("div");
  const heading = html("h3", {}, `Failure of ${name}`, quorum === false && " (no quorum)");
  const more = paged(lines, harm, 5, (line) => html("p", {}, line));
  return html("div", { class: "card" }, heading, lines, more);
}

function sweepSection(view) {
  if (!data.sweep) return quiet("No failures were tried.");
  const { outcome, verdict, notes, only, failures: all } = data.sweep;
  const lost = (failure) => failure.losses.map((loss) => loss.name);
  const isNamed = (failure) => view.matches(failure.name) || failure.nodes.some(view.hasNode);
  const failures = [...new Set([...harmful(all), ...all])].filter(
    (failure) => isNamed(failure) || [...lost(failure), ...failure.disturbed].some(view.hasResource),
  );
  const wanted = (failure, names) => (isNamed(failure) ? names : names.filter(view.hasResource));
  const names = [
    ...new Set([
      ...failures.flatMap((failure) => wanted(failure, lost(failure))),
      ...failures.flatMap((failure) => wanted(failure, failure.disturbed)),
    ]),
  ];
  const [troubles, harms] = [html("div", { class: "troubles" }), html("div", { class: "harms" })];
  const { word, tone } = OUTCOMES[outcome];
  const judgement = only && outcome === "passed" ? `${word}, for ${only} only.` : `${word}.`;
  const assumptions = notes.map((note) => html("li", {}, note));
  return [
    html("p", { class: "verdict" }, html("b", { class: tone }, judgement), " ", html("span", {}, verdict.conclusion)),
    notes[0] && html("ul", { class: "assumptions quiet", "aria-label": "What the verdict rests on" }, assumptions),
    troubles,
    paged(troubles, verdict.troubles, 10, (trouble) => html("p", { class: "warning" }, trouble)),
    names[0] && matrix(failures, names),
    names.length > MOST_COLUMNS && quiet(`The first ${MOST_COLUMNS} of ${names.length} services. Search for others.`),
    harms,
    paged(harms, harmful(failures), 5, harmCard),
  ];
}
