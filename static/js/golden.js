// A question about an edit goes when it is cancelled, or when the edit is no longer the same.
function dismiss(form) {
  form?.querySelector("[data-confirm]")?.replaceChildren();
}

document.addEventListener("input", ({ target }) => dismiss(target.form));
document.addEventListener("click", ({ target }) => {
  if (target.matches("[data-dismisses]")) dismiss(target.form);
});
document.addEventListener("htmx:after:settle", () => {
  document.querySelector("[data-confirm] .note")?.scrollIntoView({ block: "nearest" });
});

// One choice answers every open question in its list.
document.addEventListener("click", ({ target }) => {
  if (!target.matches("[data-answers-all]")) return;
  const radios = `.open-questions input[value^="${target.dataset.answersAll}"]`;
  for (const radio of target.form.querySelectorAll(radios)) radio.checked = true;
});
