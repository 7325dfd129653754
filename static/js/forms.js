// What every page shares: filters that apply themselves, and errors that are never silent.

const UNREACHABLE = "Not saved: demur could not be reached. Check the connection and try again.";

function showError(source, message) {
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
  showError(ctx.sourceElement, `Not saved. ${cause}`);
});

document.addEventListener("htmx:error", ({ detail: { ctx } }) => {
  showError(ctx?.sourceElement, UNREACHABLE);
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
    for (const [name, value] of [...formData]) if (value === "") formData.delete(name);
  });
  // After Back, the browser would show the choice that was left, not the one that applies.
  window.addEventListener("pageshow", () => form.reset());
}

document.addEventListener("click", ({ target }) => {
  for (const menu of document.querySelectorAll(".menu[open]")) menu.open = menu.contains(target);
  if (target.id === "alert") target.textContent = "";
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
