// The panel at the side. It has an entry in the browser's history, so that Back closes it.

const panel = document.getElementById("details");
const coversPage = matchMedia("(max-width: 59.99rem)");
let opener;
let isLeavingEntry = false;

/** What the panel covers must not take the focus. */
function guardPage() {
  for (const part of document.querySelectorAll("header, main")) part.inert = coversPage.matches && !panel.hidden;
}

/** The page gets narrower beside the panel, so it is scrolled to keep what was chosen under the pointer. */
function setPanelHidden(isHidden) {
  const offset = () => opener?.getBoundingClientRect().top ?? 0;
  const before = offset();
  panel.hidden = isHidden;
  guardPage();
  scrollBy(0, offset() - before);
  opener?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

function hideDetails() {
  setPanelHidden(true);
  opener?.classList.remove("open");
  opener?.focus();
  opener = undefined;
}

function enterHistory() {
  if (isLeavingEntry || history.state?.isPanel) return;
  history.scrollRestoration = "manual";
  history.pushState({ isPanel: true }, "");
}

function closeDetails() {
  hideDetails();
  if (history.state?.isPanel && !isLeavingEntry) {
    isLeavingEntry = true;
    history.back();
  }
}

/** Without `from`, it replaces what the panel shows, and closing still leads back to where that was opened. */
function showDetails(title, content, from) {
  if (from) {
    opener?.classList.remove("open");
    opener = from;
    opener.classList.add("open");
  }
  const close = html("button", { type: "button", onclick: closeDetails }, "Close");
  panel.replaceChildren();
  fill(panel, {}, [close, html("h2", { id: "details-title" }, title), content]);
  setPanelHidden(false);
  enterHistory();
  panel.scrollTop = 0;
  panel.focus();
}

// `history.back` takes a moment, in which the panel may have been opened again.
addEventListener("popstate", () => {
  const wasClosed = isLeavingEntry;
  isLeavingEntry = false;
  if (panel.hidden) return;
  if (wasClosed) enterHistory();
  else hideDetails();
});

// A link to a section would put its own entry on top of the panel's.
document.addEventListener("click", (event) => {
  const link = event.target.closest("a");
  if (!link || panel.hidden) return;
  event.preventDefault();
  document.querySelector(link.hash).scrollIntoView();
});

coversPage.addEventListener("change", guardPage);
