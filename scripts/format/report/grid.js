// A table for the keyboard, which builds only the rows that are asked for.

const CELLS_AT_ONCE = 1200;
const LETTERS_ACROSS_PAPER = 60;
const STEPS = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
  Home: [0, -Infinity],
  End: [0, Infinity],
  PageUp: [-20, 0],
  PageDown: [20, 0],
};
const CORNERS = { Home: [-Infinity, -Infinity], End: [Infinity, Infinity] };

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** Keeps a run of the rows in `body`. Its buttons, and `reach`, make the run longer or move it. */
function windowOn(body, count, size, line) {
  let [first, end] = [0, 0];
  const lines = (from, to) => Array.from({ length: to - from }, (_, i) => line(from + i));
  function show(from, to) {
    [from, to] = [Math.max(from, 0), Math.min(to, count)];
    if (to < first || from > end) {
      body.replaceChildren();
      first = end = from;
    }
    if (from < first) body.prepend(...lines(from, first));
    if (to > end) body.append(...lines(end, to));
    [first, end] = [Math.min(first, from), Math.max(end, to)];
    Object.assign(earlier, { hidden: first === 0, textContent: `Show earlier (${first} left)` });
    Object.assign(later, { hidden: end === count, textContent: `Show more (${count - end} left)` });
  }
  const earlier = html("button", { class: "earlier", type: "button", onclick: () => show(first - size, first) });
  const later = html("button", { class: "more", type: "button", onclick: () => show(end, end + size) });
  later.showAll = () => show(0, count);
  show(0, size);
  return {
    earlier,
    later,
    positionOf: (tr) => first + tr.sectionRowIndex,
    reach(position) {
      if (position >= end) show(position - size + 1, position + size);
      else if (position < first) show(position - size, position + size);
      return body.rows[position - first];
    },
  };
}

/**
 * A table that is one stop for the Tab key: the arrows move in it, and Enter or a click opens a cell.
 * `heading(row)` and `columns[i].heading` are content, `cell(row, column)` gives a td, and `open` takes the same.
 */
function grid({ label, kind, corner, rows, columns, heading, cell, open }) {
  const body = html("tbody");
  const line = (position) =>
    html(
      "tr",
      { "aria-rowindex": position + 2 },
      html("th", { scope: "row" }, html("div", {}, heading(rows[position]))),
      columns.map((column) => cell(rows[position], column)),
    );
  const shown = windowOn(body, rows.length, clamp(Math.ceil(CELLS_AT_ONCE / columns.length), 20, 100), line);
  let current;

  function select(target) {
    current?.removeAttribute("tabindex");
    current = target;
    current.setAttribute("tabindex", 0);
  }
  function activate(event) {
    const target = event.target.closest("td");
    if (!target) return;
    select(target);
    open(rows[shown.positionOf(target.parentNode)], columns[target.cellIndex - 1], target);
  }
  function onkeydown(event) {
    const step = (event.ctrlKey || event.metaKey ? CORNERS : STEPS)[event.key];
    if (event.altKey || !(step || event.key === "Enter" || event.key === " ")) return;
    event.preventDefault();
    if (!step) return activate(event);
    const from = event.target.closest("td");
    const column = clamp(from.cellIndex + step[1], 1, columns.length);
    select(shown.reach(clamp(shown.positionOf(from.parentNode) + step[0], 0, rows.length - 1)).cells[column]);
    current.focus({ preventScroll: true });
  }
  /** The headings stay in place, and would cover a cell that is scrolled only as far as the edge. */
  function onfocusin({ target }) {
    const headings = table.rows[0].cells[0];
    scroller.style.scrollPadding = `${headings.offsetHeight}px 0 0 ${headings.offsetWidth}px`;
    target.scrollIntoView({ block: "nearest", inline: "nearest" });
  }
  function onscroll() {
    const { scrollTop, scrollHeight, clientHeight } = scroller;
    const isNearEnd = scrollTop > 0 && scrollTop > scrollHeight - 1.25 * clientHeight;
    if (isNearEnd && !shown.later.hidden) shown.later.click();
  }

  select(body.querySelector("td"));
  const headings = columns.map((column) => html("th", { scope: "col" }, html("div", {}, column.heading)));
  const isDense = columns.length > 12 || (columns.length > 6 && headings.some((th) => th.textContent.length > 14));
  const letters = headings.reduce((sum, th) => sum + th.textContent.length, 0);
  const style = classes("grid", kind, isDense && "dense", letters > LETTERS_ACROSS_PAPER && "wide");
  const table = html(
    "table",
    { class: style, style: `--columns: ${columns.length}`, role: "grid", "aria-label": label },
    html("thead", {}, html("tr", { "aria-rowindex": 1 }, html("th", {}, corner), headings)),
    fill(body, { onclick: activate, onkeydown, onfocusin }, []),
  );
  table.setAttribute("aria-rowcount", rows.length + 1);
  const scroller = html("div", { class: "scroller", onscroll }, table);
  return [shown.earlier, scroller, shown.later];
}
