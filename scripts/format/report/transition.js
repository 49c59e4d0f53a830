// The time line of the transition: each service's outage, and under them the actions.

const share = (milliseconds) => `${(100 * milliseconds) / (data.transition.length || 1)}%`;

/** An outage that does not end runs off the edge. */
function laneCell({ kind, text, begins, ends, latest }) {
  const bar = (style, from, to) =>
    html("span", { class: `bar ${style}`, style: `left: ${share(from)}; right: calc(100% - ${to})` });
  const bars = [
    ends === undefined ? bar("outage endless", begins, "100%") : bar(kind, begins, share(ends)),
    latest > ends && bar("slack", ends, share(latest)),
  ];
  return html("td", { class: kind }, html("div", { class: "track" }, bars), html("small", {}, text));
}

function showLane(lane, from) {
  const row = data.rows.find((row) => row.service === lane.resource && lane.kind === "outage") ?? rowOf(lane.resource);
  const lines = [lane.text, ...lane.details].map((line) => html("p", {}, line));
  const title = lane.kind === "outage" && !lane.is_assumed ? `Outage of ${lane.name}` : lane.name;
  showDetails(title, [lines, row && answerOf(row)], from);
}

function timeLine(lanes) {
  const ticks = data.transition.length > 0 ? data.transition.ticks : [];
  return grid({
    label: "Transition",
    kind: "lanes",
    corner: "Outage or action",
    rows: lanes,
    columns: [{ heading: ticks.map((tick) => html("span", {}, tick)) }],
    heading: ({ kind, name, is_assumed }) =>
      kind === "outage" ? [html("b", {}, name), !is_assumed && " is down"] : name,
    cell: laneCell,
    open: (lane, _, cell) => showLane(lane, cell),
  });
}

function transitionSection(view) {
  if (!data.transition) return quiet(`No action is shown: ${data.profile} has none.`);
  const { routine, restarts, troubles, not_counted } = data.transition;
  const lanes = data.transition.lanes.filter((lane) => view.hasResource(lane.resource) || view.hasNode(lane.node));
  const reasons = html("div");
  const paragraph = (line) => html("p", {}, line);
  return [
    troubles.map((trouble) => html("p", { class: "warning" }, trouble)),
    lanes[0] && timeLine(lanes),
    !lanes[0] && data.transition.lanes[0] && quiet("Nothing matches."),
    reasons,
    paged(reasons, restarts.filter(view.matches), 5, paragraph),
    routine && quiet(routine),
    lanes.some((lane) => lane.latest) && quiet(not_counted),
  ];
}
