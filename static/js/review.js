// The Review screen's keys. Each key presses the control that carries it in `data-key`.

const TYPING = "textarea, select, input:not([type=radio], [type=checkbox])";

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
  if (target.matches(TYPING) || event.ctrlKey || event.metaKey || event.altKey) return;
  const control = document.querySelector(`[data-key="${CSS.escape(key.toLowerCase())}"]`);
  if (!control) return;
  event.preventDefault();
  // A key that is held down must not label runs that nobody has read.
  if (!event.repeat) press(control);
});
