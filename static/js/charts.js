// Draws the figures that the server built, in the colours of the current theme.

const CONFIG = { responsive: true, displayModeBar: false, displaylogo: false, showSendToCloud: false };

function themed(figure) {
  const style = getComputedStyle(document.documentElement);
  return JSON.parse(figure, (key, value) => {
    const isStyle = /color$|^family$/.test(key) && typeof value === "string";
    const variable = isStyle && /^var\((--[\w-]+)\)$/.exec(value);
    return variable ? style.getPropertyValue(variable[1]).trim() : value;
  });
}

function draw(chart) {
  const { data, layout } = themed(chart.dataset.figure);
  return Plotly.react(chart, data, layout, CONFIG);
}

for (const chart of document.querySelectorAll("[data-figure]")) {
  await draw(chart);
  chart.on("plotly_click", ({ points: [point] }) => point.customdata && location.assign(point.customdata));
  chart.on("plotly_clickannotation", ({ annotation }) => annotation.name && location.assign(annotation.name));
  chart.on("plotly_hover", () => chart.classList.add("over-point"));
  chart.on("plotly_unhover", () => chart.classList.remove("over-point"));
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => draw(chart));
}
