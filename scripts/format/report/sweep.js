// The matrix of failures: a failure a row, a resource a column. What is lost comes first.

const MOST_COLUMNS = 40;

const lossIn = (failure, name) => failure.losses.find((loss) => loss.name === name);
const hasPromotion = () =>
  data.rows.some((row) => row.running.some((copy) => ["Promoted", "Unpromoted"].includes(copy.role))) ||
  data.sweep?.failures.some((failure) => failure.losses.some((loss) => loss.state === "unpromoted"));
const harmful = (failures) => failures.filter((failure) => failure.losses[0]);

function showLoss(failure, name, from) {
  const own = lossIn(failure, name);
  const others = failure.losses.filter((loss) => loss !== own);
  const line = (loss) => html("p", {}, html("b", {}, loss.name), ` (${loss.text})`, loss.reason && `: ${loss.reason}`);
  const disturbance = hasPromotion() ? "is moved, restarted or promoted" : "is moved or restarted";
  const fate = failure.disturbed.includes(name) ? `${disturbance}, and recovers` : "carries on";
  const holder = html("div");
  const content = [
    failure.quorum === false && html("p", { class: "warning" }, "The cluster is left without quorum."),
    own ? line(own) : html("p", {}, html("b", {}, name), ` ${fate}.`),
    others[0] && [html("h3", {}, own ? "Also lost" : "Lost"), holder, paged(holder, others, 10, line)],
  ];
  showDetails(`Failure of ${failure.name}`, content, from);
}

function failureCell(failure, { name }) {
  const loss = lossIn(failure, name);
  if (loss) return html("td", { class: "lost", "aria-label": loss.text }, loss.state === "unpromoted" ? "▼" : "✕");
  const recovers = failure.disturbed.includes(name);
  return html("td", { class: "quiet", "aria-label": recovers ? "recovers" : "carries on" }, recovers && "↻");
}

function sweepSection(view) {
  if (!data.sweep) return quiet("No failures were tried.");
  const all = data.sweep.failures;
  const tried = plural(all.length, "failure");
  const { passed, conclusion, troubles } = data.sweep.verdict;
  const harm = harmful(all)[0] ? `${harmful(all).length} of ${tried} would lose something.` : conclusion;
  const verdict = passed ? html("p", { class: "good" }, `✓ Nothing is lost in ${tried}.`) : html("p", {}, harm);
  const wanted = new Set(view.rows.map((row) => row.name));
  const isWanted = (name) => !view.narrowsRows || wanted.has(name) || view.matches(name);
  const lost = (failure) => failure.losses.map((loss) => loss.name);
  const failures = [...new Set([...harmful(all), ...all])].filter((failure) =>
    view.narrowsRows ? [...lost(failure), ...failure.disturbed].some(isWanted) : view.matches(failure.name),
  );
  const touched = [...failures.flatMap(lost), ...failures.flatMap((failure) => failure.disturbed)];
  const names = [...new Set(touched)].filter(isWanted);
  const matrix = () =>
    grid({
      label: "Failures",
      corner: "Failure of",
      rows: failures,
      columns: names.slice(0, MOST_COLUMNS).map((name) => ({ name, heading: name })),
      heading: ({ name, losses }) => [name, losses[0] && html("small", {}, `${losses.length} lost`)],
      cell: failureCell,
      open: (failure, { name }, cell) => showLoss(failure, name, cell),
    });
  return [
    verdict,
    troubles.map((trouble) => html("p", { class: "warning" }, trouble)),
    names.length > 0 && matrix(),
    names.length > MOST_COLUMNS && quiet(`The first ${MOST_COLUMNS} of ${names.length} resources. Search for others.`),
    data.sweep.notes.map(quiet),
  ];
}
