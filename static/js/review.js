// The Review screen's keys. Each key presses the control that carries it in `data-key`.

const TYPING = "textarea, select, input:not([type=radio], [type=checkbox])";
const PAGES = { PageDown: 1, PageUp: -1 };

const runPane = () => document.querySelector(".case article");
const scrolls = (pane) => pane && pane.scrollHeight > pane.clientHeight;

function scrollRun(event, pages) {
  const pane = runPane();
  if (!scrolls(pane)) return;
  event.preventDefault();
  pane.scrollBy(0, pages * pane.clientHeight * 0.6);
}

function press(control) {
  if (control.type === "radio") control.checked = !control.checked;
  else if (control.matches(TYPING)) control.focus();
  else control.click();
}

document.addEventListener("keydown", (event) => {
  const { target, key } = event;
  if (event.isComposing || document.querySelector("dialog[open]")) return;
  // Enter would otherwise submit the form with its first button, and label the run unasked.
  if (target.matches(".decide input") && (key === "Enter" || key === "Escape")) {
    event.preventDefault();
    target.blur();
    return;
  }
  if (key in PAGES && !event.ctrlKey && !target.closest(".golden")) scrollRun(event, PAGES[key]);
  if (target.matches(TYPING) || event.ctrlKey || event.metaKey || event.altKey) return;
  const control = document.querySelector(`[data-key="${CSS.escape(key.toLowerCase())}"]`);
  if (!control?.checkVisibility()) return;
  event.preventDefault();
  // A key that is held down must not label runs that nobody has read.
  if (!event.repeat) press(control);
});

// A note that is not saved yet comes back with its run, after a skip or an undo.
const notes = new Map();
const shownRun = () => document.querySelector(".case")?.dataset.run;

document.addEventListener("input", ({ target }) => {
  if (target.id === "note") notes.set(shownRun(), target.value);
});

function prepareRun() {
  const note = document.getElementById("note");
  if (note && notes.has(shownRun())) note.value = notes.get(shownRun());
  const pane = runPane();
  const likely = pane?.querySelector(".likely");
  if (!likely || !scrolls(pane)) return;
  const hidden = likely.getBoundingClientRect().bottom - pane.getBoundingClientRect().bottom;
  if (hidden > 0) pane.scrollBy(0, hidden + pane.clientHeight / 4);
}

const desk = document.getElementById("desk");
if (desk) {
  prepareRun();
  new MutationObserver(prepareRun).observe(desk, { childList: true });
}

// Back may restore the page as it was left, with runs that have been labelled since.
window.addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
