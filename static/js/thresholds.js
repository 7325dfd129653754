// Keeps the address and the two charts in step with the slider. htmx fetches the figures.

const slider = document.getElementById("threshold");
const drawn = (id) => document.querySelector(`#${id}.js-plotly-plot`);

function withThreshold(address) {
  const changed = new URL(address);
  changed.searchParams.set("at", slider.value);
  return changed;
}

slider?.addEventListener("input", () => {
  document.getElementById("threshold-shown").textContent = slider.value;
  const at = slider.valueAsNumber;
  if (drawn("rates-chart")) Plotly.relayout("rates-chart", { "shapes[0].x0": at, "shapes[0].x1": at });
});

slider?.addEventListener("change", () => {
  history.replaceState(null, "", withThreshold(location));
  // The filter bar was drawn with the old threshold, and would go back to it.
  const filters = document.querySelector(".filters");
  for (const link of filters.querySelectorAll("a")) link.href = withThreshold(link.href);
  filters.elements.at?.remove();
  const field = { type: "hidden", name: "at", value: slider.value };
  filters.append(Object.assign(document.createElement("input"), field));
});

document.addEventListener("htmx:after:settle", () => {
  if (!drawn("curve-chart")) return;
  const { recall, precision } = document.getElementById("at-threshold").dataset;
  Plotly.restyle("curve-chart", { x: [[JSON.parse(recall)]], y: [[JSON.parse(precision)]] }, 1);
});
