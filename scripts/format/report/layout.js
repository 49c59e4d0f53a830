// Where the boxes of a drawing go: in columns, each to the right of what it needs.

const BOX = { height: 38, letter: 7.3, padding: 10, longest: 30, across: 56, down: 14 };

const neighboursOf = (unit) => unit.links.map((link) => (link.from === unit ? link.to : link.from));

/** All that links join to a unit, the nearest first. */
function reachFrom(start) {
  const reached = new Set([start]);
  for (const unit of reached) for (const other of neighboursOf(unit)) reached.add(other);
  return [...reached];
}

/** For each unit, the length of the longest chain of what it needs. A loop is cut, at an ordering if possible. */
function depthsOf(units, all) {
  const opposes = (link, other) => other.kind !== "after" && other.from === link.to && other.to === link.from;
  const links = all.filter((link) => link.kind !== "after" || !link.to.links.some((other) => opposes(link, other)));
  const depths = new Map();
  function depth(unit) {
    if (!depths.has(unit)) {
      depths.set(unit, -1);
      depths.set(unit, Math.max(0, ...links.filter((link) => link.to === unit).map((link) => depth(link.from) + 1)));
    }
    return depths.get(unit);
  }
  units.forEach(depth);
  return depths;
}

/**
 * Gives `boxes`, and for each pair of linked units the `lanes` that keep it clear of the columns that it crosses.
 * In a column, each slot is as level as it can be with those that lead to it.
 */
function layOut(units, links, widthOf) {
  const depths = depthsOf(units, links);
  const columns = [];
  const add = (depth, slot) => ((columns[depth] ??= []).push(slot), slot);
  const boxes = new Map(units.map((unit) => [unit, add(depths.get(unit), { unit, height: BOX.height, before: [] })]));
  const routes = new Map();
  for (const link of links) {
    const key = `${units.indexOf(link.from)} ${units.indexOf(link.to)}`;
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
    const width = Math.max(0, ...column.map((slot) => (slot.unit ? widthOf(slot.unit) : 0)));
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
