// What a search leaves of the page.

/** The rows whose agent, constraints or causes match. */
function rowsAbout(matches) {
  const changes = data.changes.map((change) => change.row === undefined && matches(change.text));
  const cells = data.cells.map((cell) => cell.some((change, i) => i > 0 && changes[change]));
  const isAbout = (row) =>
    matches(row.agent) || row.cells.some((cell) => cells[cell]) || row.top.constraints.some(({ id }) => matches(id));
  return data.rows.filter(isAbout);
}

/**
 * A view has the resources that are `found` and the nodes that are `named`: each is shown with all that bears on it.
 * `rows` and `columns` are the part of the heat map that takes in both.
 */
function viewOf(query) {
  const matches = (text) => text !== undefined && text.toLowerCase().includes(query);
  const everyNode = data.nodes.map((_, position) => position);
  const named = everyNode.filter((position) => matches(data.nodes[position].name));
  let found = data.rows.filter(
    (row) => matches(row.name) || matches(row.top.name) || row.instances.some(({ id }) => matches(id)),
  );
  // A name comes first: the ids of constraints are mostly made of the names of other resources and of nodes.
  if (!found[0] && named.length === 0) found = rowsAbout(matches);
  for (const { id, from, to } of data.constraints) {
    if (id?.toLowerCase() === query) found = [...new Set([...found, ...to.rows, ...(from?.rows ?? [])])];
  }

  const isFound = new Set(found);
  const ids = new Set(found.flatMap((row) => [row.name, row.service, ...row.instances.map(({ id }) => id)]));
  const isOnlyNodes = !found[0] && named.length > 0;
  const isOnNamed = (row) => row.copies.some((copy) => named.includes(copy.node));
  return {
    query,
    matches,
    found: isFound,
    named,
    rows: isOnlyNodes ? data.rows : data.rows.filter((row) => isFound.has(row) || isOnNamed(row)),
    columns: isOnlyNodes ? named : everyNode,
    hasResource: (id) => query === "" || (id !== undefined && ids.has(id)) || matches(id),
    hasNode: matches,
  };
}
