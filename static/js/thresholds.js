// Keeps the address and the two charts in step with the slider. htmx fetches the figures.

const slider = document.getElementById("threshold");
const drawn = (id) => document.querySelector(`#${id}.js-plotly-plot`);

slider?.addEventListener("input", () => {
  document.getElementById("threshold-shown").textContent = slider.value;
  const at = slider.valueAsNumber;
  if (drawn("rates-chart")) Plotly.relayout("rates-chart", { "shapes[0].x0": at, "shapes[0].x1": at });
});

slider?.addEventListener("change", () => {
  const address = new URL(location);
  address.searchParams.set("at", slider.value);
  history.replaceState(null, "", address);
});

document.addEventListener("htmx:after:settle", () => {
  if (!drawn("curve-chart")) return;
  const { recall, precision } = document.getElementById("at-threshold").dataset;
  Plotly.restyle("curve-chart", { x: [[JSON.parse(recall)]], y: [[JSON.parse(precision)]] }, 1);
});
