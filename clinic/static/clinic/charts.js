// Draws each .chart from the JSON that follows it.

const config = {
  responsive: true,
  displayModeBar: false, // one of its buttons offers to upload the data
  doubleClick: "reset",
  showTips: false,
};

async function draw(chart) {
  if (chart.data) return;
  const { data, layout } = JSON.parse(chart.nextElementSibling.textContent);
  chart.whole = layout.meta?.whole ?? (layout.xaxis.range && [...layout.xaxis.range]);
  await Plotly.newPlot(chart, data, layout, config);
  chart.on("plotly_click", ({ points: [point] }) => {
    if (point.customdata?.url) location.assign(point.customdata.url);
  });
}

const inView = new IntersectionObserver(
  (entries) => entries.filter((entry) => entry.isIntersecting).forEach((entry) => draw(entry.target)),
  { rootMargin: "400px" },
);

function drawAll() {
  for (const chart of document.querySelectorAll(".chart")) {
    if ("lazy" in chart.dataset) inView.observe(chart);
    else draw(chart);
  }
}

drawAll();
document.addEventListener("htmx:afterSettle", drawAll);
document.addEventListener("htmx:beforeCleanupElement", ({ target }) => target.matches?.(".chart") && Plotly.purge(target));
addEventListener("beforeprint", () => document.querySelectorAll(".chart").forEach(draw));

// The buttons of a timeline, for those who do not drag.
document.addEventListener("click", ({ target }) => {
  const { zoom, pan } = target.dataset;
  if (!zoom && !pan) return;
  const chart = target.closest("section").querySelector(".chart");
  const dated = chart.layout.xaxis.type === "date"; // or else it is in seconds
  const ms = (range) => range.map((time) => (dated ? Date.parse(`${time.length > 10 ? time.replace(" ", "T") : `${time}T00:00`}Z`) : 1000 * time));
  const [[first, last], [from, to]] = [ms(chart.whole), ms(chart.layout.xaxis.range)];
  const width = Math.min(Math.max((to - from) * (zoom ?? 1), 10_000), last - first);
  const start = Math.min(Math.max((from + to - width) / 2 + width * (pan ?? 0), first), last - width);
  const range = [start, start + width].map((time) => (dated ? new Date(time).toISOString().slice(0, -1).replace("T", " ") : time / 1000));
  Plotly.relayout(chart, { "xaxis.range": range });
});
