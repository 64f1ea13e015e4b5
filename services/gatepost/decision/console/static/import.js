// Shows an import's preview. Import is offered only for the very choices that were previewed.

import { goTo } from "./messages.js";

const [form, apply, preview, ignored] = ["import", "apply", "preview", "ignored"].map((id) => document.getElementById(id));
const fields = [...preview.querySelectorAll("th")].map((heading) => heading.dataset.field);

form.addEventListener("change", () => (apply.hidden = preview.hidden = true));

form.addEventListener("reply", ({ detail: report }) => {
  const counts = Object.entries(report.counts).map(([what, count]) => `${count} ${what}`).join(", ");
  if (report.applied) return goTo("/registrations", `Imported: ${counts}.`);
  document.getElementById("counts").textContent = `Preview: ${counts}`;
  ignored.hidden = !report.ignored_columns.length;
  ignored.textContent = `Columns not used: ${report.ignored_columns.join(", ")}`;
  const notices = report.warnings.map((textContent) => Object.assign(document.createElement("p"), { className: "notice", textContent }));
  document.getElementById("warnings").replaceChildren(...notices);
  const body = preview.querySelector("tbody");
  body.replaceChildren();
  for (const entry of report.rows) {
    const row = body.insertRow();
    for (const field of fields) row.insertCell().textContent = entry[field] ?? "";
  }
  preview.hidden = false;
  apply.hidden = !report.rows.length;
});
