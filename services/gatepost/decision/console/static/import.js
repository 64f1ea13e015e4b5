// Previews a file, lets its columns be mapped, and applies exactly what was previewed.

import { Problem, call } from "./api.js";
import { PAGE, countsOf, showReport } from "./changes.js";
import { attempt, valuesOf } from "./forms.js";
import { goTo } from "./messages.js";

const [form, apply, preview, mapping, columns] = ["import", "apply", "preview", "mapping", "columns"].map((id) => document.getElementById(id));
const chosen = new Map(); // The uses that the user has given to headings.
let previewed = null;

/** A browser cannot read a file that has been saved again since it was chosen, so it is asked for again. */
async function readFile() {
  try {
    return new Blob([await form.file.files[0].arrayBuffer()]);
  } catch {
    form.file.value = "";
    const detail = "This file has changed since you chose it. Choose it again.";
    throw new Problem(detail, 0, [{ field: "file", detail }]);
  }
}

function options() {
  const given = Object.entries(valuesOf(form)).filter(([, value]) => value !== null);
  return [...given, ...[...chosen].map(([heading, use]) => ["map", `${heading}=${use}`])];
}

const send = (path, file, query, more = {}) => call("POST", `${path}?${new URLSearchParams([...query, ...Object.entries(more)])}`, file);

function showColumns(found) {
  columns.replaceChildren(
    ...found.map(({ heading, use, samples }) => {
      const label = document.getElementById("column").content.firstElementChild.cloneNode(true);
      const [name, select, hint] = label.children;
      [name.textContent, select.value, hint.textContent] = [heading, use ?? "", samples.join(" · ")];
      select.onchange = () => chosen.set(heading, select.value);
      return label;
    }),
  );
  mapping.hidden = !found.length;
  mapping.open ||= found.some(({ use }) => !use) || !found.some(({ use }) => use === "plate");
}

async function showPreview(file, query) {
  const report = await send("/v1/imports", file, query, { limit: PAGE });
  previewed = { file, query, expect: report.fingerprint };
  document.getElementById("counts").textContent = `Preview: ${countsOf(report)}`;
  Object.assign(document.getElementById("too-many"), { textContent: report.needs_force, hidden: !report.needs_force });
  document.getElementById("force").hidden = apply.force.disabled = !report.needs_force;
  apply.force.checked = false;
  showColumns(report.columns);
  showReport(report, (offset) => send("/v1/imports", file, query, { limit: PAGE, offset }));
  preview.hidden = false;
  preview.scrollIntoView();
}

// Choosing the same file again would otherwise count as no change.
form.file.addEventListener("click", () => (form.file.value = ""));

form.addEventListener("input", ({ target }) => {
  preview.hidden = true;
  if (target === form.file) showColumns([]);
});

form.addEventListener("submit", (event) => {
  event.preventDefault();
  attempt(form, async () => {
    preview.hidden = true;
    const [file, query] = [await readFile(), options()];
    await showPreview(file, query).catch(async (problem) => {
      showColumns(await send("/v1/import-columns", file, query).catch(() => []));
      throw problem;
    });
  });
});

apply.addEventListener("submit", (event) => {
  event.preventDefault();
  attempt(apply, async () => {
    const { file, query, expect } = previewed;
    try {
      const report = await send("/v1/imports", file, query, { apply: true, force: apply.force.checked, expect, limit: 1 });
      goTo(`/import/${report.id}`, `Imported: ${countsOf(report)}.`);
    } catch (problem) {
      if (problem.status !== 409) throw problem;
      await showPreview(file, query);
      throw new Problem(`${problem.message} This is the new preview. Check it, and press Import again.`);
    }
  });
});
