// The data, and the parts that every section is built of. Text goes into the page only as text nodes.

const data = JSON.parse(document.getElementById("data").textContent);
const INFINITY = 1000000;

for (const top of data.tops) Object.assign(top, { rows: [], links: [], constraints: [] });
const rowsById = new Map();
for (const row of data.rows) {
  row.top = data.tops[row.top];
  row.top.rows.push(row);
  row.copies = row.instances.flatMap((instance) => instance.after.map((copy) => ({ ...copy, instance })));
  row.running = row.copies.filter((copy) => !copy.unknown);
  for (const { id } of row.instances) rowsById.set(id, row);
}
// A link is a constraint between two resources.
for (const constraint of data.constraints) {
  [constraint.from, constraint.to] = [data.tops[constraint.from], data.tops[constraint.to]];
  for (const top of new Set([constraint.from ?? constraint.to, constraint.to])) {
    top.constraints.push(constraint);
    if (constraint.from) top.links.push(constraint);
  }
}

const rowOf = (id) => rowsById.get(id);

function cellOf(row, position) {
  const [score, ...changes] = data.cells[row.cells[position]];
  return { score, changes: changes.map((change) => data.changes[change]) };
}

/** As in a terminal, a name must not turn the text around it from right to left, or hide a control character. */
const printable = (text) => text.replace(/[^\P{Cc}\n]|\p{Bidi_Control}/gu, " ");

/** Sets attributes, or listeners for names that start with "on". What is false or missing is left out. */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== undefined && value !== false) element.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) {
    if (typeof child === "string") element.append(printable(child));
    else if (child) element.append(child);
  }
  return element;
}

const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const classes = (...names) => names.filter(Boolean).join(" ");
const gravest = (tones) => ["error", "warning"].find((grave) => tones.includes(grave));
const quiet = (text) => html("p", { class: "quiet" }, text);
const plural = (count, noun, nouns = `${noun}s`) => `${count.toLocaleString("en")} ${count === 1 ? noun : nouns}`;

/** A long name may be broken after an underscore, as it may after a hyphen. */
function breakable(name) {
  const [first, ...rest] = name.split(/(?<=_)/);
  return html("span", {}, first, rest.map((part) => [html("wbr"), part]));
}

function scoreText(score) {
  const size = Math.abs(score) === INFINITY ? "∞" : String(Math.abs(score));
  return score < 0 ? `−${size}` : size;
}

/** Puts the first `size` items into `holder`, and gives a button that adds more. A page stays quick that way. */
function paged(holder, items, size, render) {
  const button = html("button", { class: "more", type: "button", onclick: () => more(Math.max(size, 100), true) });
  let shown = 0;
  function more(count, takeFocus) {
    const added = items.slice(shown, shown + count).map((item) => render(item));
    holder.append(...added);
    shown += added.length;
    button.textContent = `Show more (${items.length - shown} left)`;
    button.hidden = shown === items.length;
    if (takeFocus && button.hidden && added[0]) {
      const target = added[0].querySelector("[tabindex], button") ?? added[0];
      if (target.tabIndex < 0) target.tabIndex = -1;
      target.focus({ preventScroll: true });
    }
  }
  more(size, false);
  return Object.assign(button, { showAll: () => more(Infinity, false) });
}
