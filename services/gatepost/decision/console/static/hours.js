// Edits the spans of hours in a [data-hours], and adds them to its form's values.

import { ticked } from "./forms.js";

document.addEventListener("click", ({ target }) => {
  const hours = target.closest("[data-hours]");
  if (!target.matches("[data-add-span], [data-remove-span]")) return;
  hours.dataset.keep = ""; // A refresh would bring back the rows that are stored.
  if (target.matches("[data-remove-span]")) return target.closest("[data-span]").remove();
  target.before(hours.querySelector("template").content.cloneNode(true));
});

document.addEventListener("values", ({ target: form, detail: values }) => {
  if (!form.querySelector("[data-hours]")) return;
  values.hours = [...form.querySelectorAll("[data-span]")].map((span, index) => {
    span.dataset.field = `hours.${index}`;
    const [start, end] = [...span.querySelectorAll("[type=time]")].map((field) => field.value);
    return { days: ticked(span), start, end };
  });
});

document.addEventListener("reply", ({ target: form }) => form.querySelector("[data-hours]")?.removeAttribute("data-keep"));
