// Edits the spans of hours in a [data-hours], and adds them to its form's values.

import { ticked } from "./forms.js";

document.addEventListener("click", ({ target }) => {
  if (!target.matches("[data-add-span], [data-remove-span]")) return;
  const hours = target.closest("[data-hours]");
  hours.dataset.keep = ""; // A refresh would bring back the rows that are stored.
  if (target.matches("[data-add-span]")) {
    target.before(hours.querySelector("template").content.cloneNode(true));
    target.previousElementSibling.querySelector("[type=time]").focus();
  } else {
    target.closest("[data-span]").remove();
    hours.querySelector("[data-add-span]").focus();
  }
  hours.dispatchEvent(new Event("input", { bubbles: true }));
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
