const figure = JSON.parse(document.getElementById("timeline-figure").textContent);
Plotly.newPlot("timeline", figure.data, figure.layout, {
  responsive: true,
  displaylogo: false,
  displayModeBar: true,
  showSendToCloud: false, // the button would offer to upload a patient's data
  modeBarButtons: [["zoomIn2d", "zoomOut2d", "pan2d", "zoom2d", "resetScale2d"]],
  doubleClick: "reset",
});
