// What every page does. Charts are in charts.js.

document.addEventListener("keydown", (event) => {
  const rel = { ArrowLeft: "prev", ArrowRight: "next" }[event.key];
  const modified = event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;
  if (rel && !modified && !event.target.closest("input, select, textarea")) {
    document.querySelector(`a[rel=${rel}]`)?.click();
  }
});

document.addEventListener("click", (event) => {
  const { confirm: question, print: printing } = event.target.dataset;
  if (question && !confirm(question)) event.preventDefault();
  if (printing !== undefined) print();
});

// A long report is printed smaller, so that it keeps to one page of Letter, the shorter paper.
const REPORT_PX = 880;
function fitReport() {
  const report = document.querySelector(".report");
  if (!report) return;
  const unprinted = [...report.querySelectorAll(".screen-only:not(.beside > :not(:first-child) *)")];
  const height = unprinted.reduce((left, part) => left - part.offsetHeight, report.offsetHeight);
  report.style.setProperty("--fit", Math.min(1, REPORT_PX / height));
}
addEventListener("load", fitReport);

// A session that has run out answers with the sign-in page, which must not land inside this one.
document.addEventListener("htmx:beforeSwap", (event) => {
  if (new URL(event.detail.xhr.responseURL).searchParams.has("next")) {
    event.preventDefault();
    location.reload();
  }
});

for (const name of ["htmx:responseError", "htmx:sendError"]) {
  document.addEventListener(name, () => (document.getElementById("failure").hidden = false));
}
