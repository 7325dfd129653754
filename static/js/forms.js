// What every page shares: filters that apply themselves, forms that are sent once, and errors that
// are never silent.

const UNREACHABLE = "demur could not be reached. Check the connection and try again.";

const failure = (ctx) => (ctx?.request?.method === "GET" ? "Not updated" : "Not saved");

function showError(source, message) {
  // A choice that was refused must not look as if it stood.
  source?.closest("[data-reset-on-error]")?.reset();
  const slot = source?.closest("form")?.querySelector("[data-error]");
  (slot ?? document.getElementById("alert")).textContent = message;
}

document.addEventListener("htmx:before:request", () => {
  for (const slot of document.querySelectorAll("#alert, [data-error]")) slot.textContent = "";
});

document.addEventListener("htmx:response:error", ({ detail: { ctx } }) => {
  // Anything but plain text is a proxy's error page, not demur's message.
  const ours = ctx.response.headers.get("content-type")?.startsWith("text/plain");
  const cause = ours ? ctx.text : `The server answered ${ctx.response.status}.`;
  showError(ctx.sourceElement, `${failure(ctx)}. ${cause}`);
});

document.addEventListener("htmx:error", ({ detail: { ctx } }) => {
  showError(ctx?.sourceElement, `${failure(ctx)}: ${UNREACHABLE}`);
});

// The second click of a double click, or Enter held down, would land on whichever button has taken
// the first one's place.
function ignoreRepeat(event) {
  const repeated = event.type === "click" ? event.detail > 1 : event.repeat && event.key === "Enter";
  const control = event.target.closest("button, input:not([type=checkbox], [type=radio])");
  const sends = control?.type === "submit" || (control && event.type === "keydown");
  if (repeated && sends && control.form?.getAttribute("method") === "post") {
    event.preventDefault();
    event.stopPropagation();
  }
}
for (const type of ["click", "keydown"]) document.addEventListener(type, ignoreRepeat, true);

// A form that was saved stays on screen while the next page loads, and must not be sent again.
const sent = new Set();
document.addEventListener("htmx:finally:request", ({ detail: { ctx } }) => {
  if (ctx.hx?.redirect) sent.add(ctx.sourceElement);
});
document.addEventListener("htmx:config:request", (event) => {
  if (sent.has(event.detail.ctx.sourceElement)) event.preventDefault();
});
for (const type of ["pageshow", "hashchange"]) window.addEventListener(type, () => sent.clear());

// What is shown only once must be seen, wherever the page was scrolled to.
document.addEventListener("htmx:after:settle", () => {
  const revealed = document.querySelector("[data-revealed]");
  revealed?.removeAttribute("data-revealed");
  revealed?.scrollIntoView({ block: "center" });
  revealed?.querySelector(".secret")?.focus({ preventScroll: true });
});

// A box in a closed menu could not show its message.
document.addEventListener("invalid", ({ target }) => target.closest(".menu")?.toggleAttribute("open", true), true);

// Dates in the wrong order are reported at their box, and what was typed stays.
document.addEventListener("input", ({ target }) => {
  if (!target.matches("[data-exact]")) return;
  const { from, to } = target.form.elements;
  const reversed = from.value && to.value && from.value > to.value;
  to.setCustomValidity(reversed ? "“From” must be earlier than “Before”." : "");
});

// Captured, so that the old file's column choices are gone before htmx reads the form.
document.addEventListener(
  "change",
  ({ target }) => {
    if (target.matches("[data-auto-submit] select")) target.form.requestSubmit();
    if (target.dataset.clears) document.querySelector(target.dataset.clears).replaceChildren();
    if (target.dataset.checks) document.querySelector(target.dataset.checks).checked = true;
  },
  true,
);

for (const form of document.querySelectorAll("[data-auto-submit]")) {
  form.addEventListener("formdata", ({ formData }) => {
    // A time box shows only minutes; unless it was edited, the exact bound is kept.
    for (const box of form.querySelectorAll("[data-exact]")) {
      if (box.value === box.defaultValue) formData.set(box.name, box.dataset.exact);
    }
    if (formData.get("from") || formData.get("to")) formData.delete("last");
    for (const [name, value] of [...formData]) if (value === "") formData.delete(name);
  });
  // After Back, the browser would show the choice that was left, not the one that applies.
  window.addEventListener("pageshow", () => form.reset());
}

document.addEventListener("click", ({ target }) => {
  for (const menu of document.querySelectorAll(".menu[open]")) menu.open = menu.contains(target);
  if (target.id === "alert") target.textContent = "";
  if (target.closest("[data-prints]")) window.print();
  const opener = target.closest("[data-opens]");
  if (opener) document.getElementById(opener.dataset.opens).showModal();
  target.closest("[data-closes]")?.closest("dialog").close();
});

// Behind a proxy, only the browser knows the address at which it reached demur.
function fillInOrigin() {
  for (const slot of document.querySelectorAll("[data-origin]")) slot.textContent = location.origin;
}
fillInOrigin();
document.addEventListener("htmx:after:settle", fillInOrigin);

const zoneLink = document.querySelector("[data-own-zone]");
const ownZone = Intl.DateTimeFormat().resolvedOptions().timeZone;
if (zoneLink && ownZone) {
  const other = zoneLink.dataset.ownZone === ownZone ? "UTC" : ownZone;
  const address = new URL(zoneLink.href);
  address.searchParams.set("tz", other);
  Object.assign(zoneLink, {
    href: address,
    textContent: `Use ${other}`,
    hidden: other === zoneLink.dataset.ownZone,
  });
}
