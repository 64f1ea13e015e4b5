// Forms that edit a stored thing. Such a form has data-was, which is that thing as the page shows it. It sends only the
// fields that were changed, with what they all were, so that it cannot undo what a colleague has saved meanwhile.

import { showSaved } from "./forms.js";
import { say } from "./messages.js";
import { refresh } from "./refresh.js";

const same = (one, other) => String([one ?? ""].flat().toSorted()) === String([other ?? ""].flat().toSorted());

/** The site's own columns. Their headings may hold anything, so they are not names of fields. */
function ownColumns(form) {
  const columns = [...form.querySelectorAll("[data-column]")].map((field) => [field.dataset.column, field.value]);
  const [heading, value] = ["heading", "value"].map((part) => form.querySelector(`[data-new-${part}]`)?.value.trim());
  return heading || value ? [...columns, [heading, value]] : columns;
}

document.addEventListener("values", ({ target: form, detail: values }) => {
  const stored = form.dataset.was && JSON.parse(form.dataset.was);
  const changed = ownColumns(form).filter(([heading, text]) => !same(text, stored?.extra[heading]));
  if (stored) {
    const was = Object.fromEntries(Object.entries(stored.extra ?? {}).map(([heading, text]) => [`extra.${heading}`, text]));
    for (const name of Object.keys(values).filter((each) => each in stored)) {
      was[name] = stored[name];
      if (same(values[name], stored[name])) delete values[name];
    }
    values.was = was;
  }
  if (changed.length) values.extra = Object.fromEntries(changed);
});

// A warning stays under its form, where a toast would soon be gone.
document.addEventListener("reply", async (event) => {
  const { target: form, detail: reply } = event;
  if (!reply.warnings?.length || form.matches(".inline")) return;
  event.preventDefault();
  await showSaved(form, form.dataset.done);
  form.closest("details")?.setAttribute("open", "");
  say(form, reply.warnings.join("\n")).scrollIntoView({ block: "nearest" });
});

// After a clash the page catches up with the colleague's change and keeps the typing, so that a second Save is meant.
document.addEventListener("problem", async (event) => {
  const { target: form, detail: problem } = event;
  if (!form.dataset.was || problem.status !== 409 || problem.errors?.length) return;
  event.preventDefault();
  await refresh();
  say(form, `${problem.message} To put yours in its place, save again.`, "notice bad").scrollIntoView({ block: "nearest" });
});
