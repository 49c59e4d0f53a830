// The data, and the parts that every section is built of. Text goes into the page only as text nodes.

const data = JSON.parse(document.getElementById("data").textContent);
const INFINITY = 1000000;

for (const top of data.tops) Object.assign(top, { rows: [], links: [] });
for (const row of data.rows) {
  row.top = data.tops[row.top];
  row.top.rows.push(row);
  row.running = row.copies.filter((copy) => copy.node !== undefined);
}
for (const link of data.links) {
  [link.from, link.to] = [data.tops[link.from], data.tops[link.to]];
  for (const top of new Set([link.from, link.to])) top.links.push(link);
}

/** Sets attributes, or listeners for names that start with "on". What is false or missing is left out. */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== undefined && value !== false) element.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) {
    if (child !== undefined && child !== false) element.append(child);
  }
  return element;
}

const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const quiet = (text) => html("p", { class: "quiet" }, text);
const plural = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

function scoreText(score) {
  const size = Math.abs(score) === INFINITY ? "∞" : String(Math.abs(score));
  return score < 0 ? `−${size}` : size;
}

/** Puts the first `size` items into `holder`, and gives a button that adds more. A page stays quick that way. */
function paged(holder, items, size, render) {
  const button = html("button", { class: "more", type: "button", onclick: () => more(true) });
  let shown = 0;
  function more(takeFocus) {
    const added = items.slice(shown, shown + (shown ? Math.max(size, 100) : size)).map(render);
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
  more(false);
  return Object.assign(button, { more });
}

const CELLS_AT_FIRST = 1200;
const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

/**
 * A table that is one stop for the Tab key: the arrows move in it, and Enter or a click opens a cell.
 * `heading(row)` and `columns[i].heading` are content, `cell(row, column)` gives a td, and `open` takes the same.
 */
function grid({ label, corner, rows, columns, heading, cell, open }) {
  const body = html("tbody");
  const line = (row) =>
    html(
      "tr",
      {},
      html("th", { scope: "row" }, heading(row)),
      columns.map((column) => cell(row, column)),
    );
  const button = paged(body, rows, Math.max(20, Math.min(100, Math.ceil(CELLS_AT_FIRST / columns.length))), line);
  let current;

  function select(target) {
    current?.removeAttribute("tabindex");
    current = target;
    current?.setAttribute("tabindex", 0);
  }
  function activate(event) {
    const target = event.target.closest("td");
    if (!target) return;
    select(target);
    open(rows[target.parentNode.sectionRowIndex], columns[target.cellIndex - 1], target);
  }
  function onkeydown(event) {
    const jumps = { Home: [0, -Infinity], End: [0, Infinity], PageUp: [-20, 0], PageDown: [20, 0] };
    const step = ARROWS[event.key] ?? jumps[event.key];
    if (event.altKey || !(step || event.key === "Enter" || event.key === " ")) return;
    event.preventDefault();
    if (!step) return activate(event);
    const from = event.target.closest("td");
    const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
    const y = clamp(from.parentNode.sectionRowIndex + step[0], 0, rows.length - 1);
    if (y >= body.rows.length) button.more(false);
    select(body.rows[y].cells[clamp(from.cellIndex + step[1], 1, columns.length)]);
    current.focus();
  }
  function onscroll({ target }) {
    if (!button.hidden && target.scrollTop > target.scrollHeight - 1.25 * target.clientHeight) button.more(false);
  }

  select(body.querySelector("td"));
  const headings = columns.map((column) => html("th", { scope: "col" }, html("div", {}, column.heading)));
  const isDense = columns.length > 12 || (columns.length > 6 && headings.some((th) => th.textContent.length > 14));
  const table = html(
    "table",
    { class: isDense ? "grid dense" : "grid", role: "grid", "aria-label": label },
    html("thead", {}, html("tr", {}, html("th", {}, corner), headings)),
    fill(body, { onclick: activate, onkeydown }, []),
  );
  return [html("div", { class: "scroller", onscroll }, table), button];
}
