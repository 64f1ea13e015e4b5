// Lists what a past import changed, and undoes it, with a preview for those who ask.

import { call } from "./api.js";
import { PAGE, countsOf, showReport } from "./changes.js";
import { attempt } from "./forms.js";
import { goTo, toast } from "./messages.js";

const path = `/v1/imports/${document.getElementById("past").dataset.number}`;
const form = document.getElementById("undo");
let previewed = {};

async function show(method, url) {
  const fetchFrom = (offset) => call(method, `${url}?${new URLSearchParams({ limit: PAGE, offset })}`);
  const report = await fetchFrom(0);
  showReport(report, fetchFrom);
  return report;
}

form?.addEventListener("submit", (event) => {
  event.preventDefault();
  attempt(form, async () => {
    if (event.submitter.name === "apply") {
      const report = await call("POST", `${path}/undo?${new URLSearchParams({ apply: true, limit: 1, ...previewed })}`);
      return goTo(`/import/${report.id}`, ["It is undone.", ...report.warnings].join(" "));
    }
    const report = await show("POST", `${path}/undo`);
    previewed = { expect: report.fingerprint };
    document.getElementById("counts").textContent = `The undo's preview: ${countsOf(report)}`;
  });
});

show("GET", path).catch((problem) => toast(problem.message, true));
