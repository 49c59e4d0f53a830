// Where the boxes of a drawing go: in columns, each to the right of what it needs.

const BOX = { height: 38, letter: 7.3, padding: 10, across: 56, down: 14 };

const neighboursOf = (top) => top.links.map((link) => (link.from === top ? link.to : link.from));

/** All that links join to a top-level resource, the nearest first. */
function reachFrom(start) {
  const reached = new Set([start]);
  for (const top of reached) for (const other of neighboursOf(top)) reached.add(other);
  return [...reached];
}

/** For each resource, the length of the longest chain of what it needs. A loop is cut, at an ordering if possible. */
function depthsOf(tops, all) {
  const opposes = (link, other) => other.kind !== "after" && other.from === link.to && other.to === link.from;
  const links = all.filter((link) => link.kind !== "after" || !link.to.links.some((other) => opposes(link, other)));
  const depths = new Map();
  function depth(top) {
    if (!depths.has(top)) {
      depths.set(top, -1);
      depths.set(top, Math.max(0, ...links.filter((link) => link.to === top).map((link) => depth(link.from) + 1)));
    }
    return depths.get(top);
  }
  tops.forEach(depth);
  return depths;
}

/**
 * Gives `boxes`, and for each two linked resources the `lanes` that keep it clear of the columns that it crosses.
 * In a column, each slot is as level as it can be with those that lead to it.
 */
function layOut(tops, links, widthOf) {
  const depths = depthsOf(tops, links);
  const columns = [];
  const add = (depth, slot) => ((columns[depth] ??= []).push(slot), slot);
  const boxes = new Map(tops.map((top) => [top, add(depths.get(top), { top, height: BOX.height, before: [] })]));
  const routes = new Map();
  for (const link of links) {
    const key = `${tops.indexOf(link.from)} ${tops.indexOf(link.to)}`;
    if (!routes.has(key)) {
      const lanes = [];
      for (let depth = depths.get(link.from) + 1; depth < depths.get(link.to); depth++) {
        lanes.push(add(depth, { height: 8, before: [lanes.at(-1) ?? boxes.get(link.from)] }));
      }
      if (depths.get(link.from) < depths.get(link.to))
        boxes.get(link.to).before.push(lanes.at(-1) ?? boxes.get(link.from));
      routes.set(key, { from: boxes.get(link.from), to: boxes.get(link.to), lanes, links: [] });
    }
    routes.get(key).links.push(link);
  }

  let [x, height] = [2, 0];
  for (const column of columns.filter(Boolean)) {
    const width = Math.max(0, ...column.map((slot) => (slot.top ? widthOf(slot.top) : 0)));
    for (const slot of column) slot.y = slot.before.reduce((sum, other) => sum + other.y, 0) / slot.before.length || 0;
    let free = 2;
    for (const slot of column.sort((a, b) => a.y - b.y)) {
      Object.assign(slot, { x, width, y: Math.max(slot.y, free + slot.height / 2) });
      free = slot.y + slot.height / 2 + BOX.down;
    }
    [x, height] = [x + width + BOX.across, Math.max(height, free - BOX.down + 2)];
  }
  return { boxes: [...boxes.values()], routes: [...routes.values()], width: x - BOX.across + 2, height };
}
