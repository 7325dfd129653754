// Sending one form redraws the page. This carries over what was typed in the others.

const DRAFTS = `drafts:${location.pathname}:${document.querySelector("[data-drafts]").dataset.drafts}`;

const isTicked = (field) => ["checkbox", "radio"].includes(field.type);
const valueOf = (field) => (isTicked(field) ? field.checked : field.value);

function defaultOf(field) {
  if (!field.options) return isTicked(field) ? field.defaultChecked : field.defaultValue;
  return ([...field.options].find((option) => option.defaultSelected) ?? field.options[0])?.value;
}

// A row's form is told from its neighbours by its hidden fields. A password is never stored.
function fieldsByName() {
  const fields = new Map();
  for (const form of document.querySelectorAll("[data-drafts] form")) {
    const row = [...form.querySelectorAll("[type=hidden]:not([name^=shown])")].map((it) => it.value);
    for (const field of form.querySelectorAll("input, select, textarea")) {
      if (["hidden", "password", "file"].includes(field.type)) continue;
      const path = form.getAttribute("action");
      fields.set(JSON.stringify([path, row, field.name, isTicked(field) && field.value]), field);
    }
  }
  return fields;
}

function restoreDrafts() {
  const drafts = JSON.parse(sessionStorage.getItem(DRAFTS) ?? "[]");
  sessionStorage.removeItem(DRAFTS);
  const fields = fieldsByName();
  for (const [name, value] of drafts) {
    const field = fields.get(name);
    if (!field || valueOf(field) === value) continue;
    field[isTicked(field) ? "checked" : "value"] = value;
    field.closest("details")?.setAttribute("open", "");
    if (field.form.querySelector(".unsent")) continue;
    const note = { className: "note warn unsent", textContent: "What you entered here is not sent yet." };
    field.form.append(Object.assign(document.createElement("p"), note));
  }
}

document.addEventListener("htmx:before:response", ({ detail: { ctx } }) => {
  const sent = ctx.sourceElement.closest("[data-drafts] form");
  if (!sent || ctx.request.method !== "POST" || ctx.response.status >= 400) return;
  sent.querySelector(".unsent")?.remove();
  const drafts = [...fieldsByName()]
    .filter(([, field]) => field.form !== sent && valueOf(field) !== defaultOf(field))
    .map(([name, field]) => [name, valueOf(field)]);
  sessionStorage.setItem(DRAFTS, JSON.stringify(drafts));
});
document.addEventListener("htmx:after:settle", restoreDrafts);
restoreDrafts();

// A form that also holds harmless settings asks only when one that destroys data was changed.
document.addEventListener(
  "submit",
  ({ target: form }) => {
    if (!form.dataset.confirm) return;
    const changed = [...form.querySelectorAll("[data-destroys]")].some(
      (field) => Number(field.value) > 0 && field.value !== field.defaultValue,
    );
    if (changed) form.setAttribute("hx-confirm", form.dataset.confirm);
    else form.removeAttribute("hx-confirm");
  },
  true,
);
