// Tells the user how something went: in a toast, under a form, or beside a field.

const TOAST_LIFE = { good: 6000, bad: 15_000 }; // Milliseconds. Chosen by judgement.
let toastTimer;

export function toast(text, bad = false) {
  const element = document.getElementById("toast");
  element.textContent = text;
  element.className = bad ? "bad" : "";
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (element.textContent = ""), bad ? TOAST_LIFE.bad : TOAST_LIFE.good);
}

/** Opens another page, and shows a toast there. */
export function goTo(url, text = "", bad = false) {
  if (text) sessionStorage.toast = JSON.stringify([text, bad]);
  location.assign(url);
}

/** Adds a message to the end of `parent`. It outlasts a refresh, and goes with `clearMessages`. */
export function say(parent, text, className = "notice", tag = "p") {
  const element = Object.assign(document.createElement(tag), { className: `reply wide ${className}`, textContent: text });
  element.role = element.matches(".bad") ? "alert" : "status";
  parent.append(element);
  return element;
}

export function clearMessages(parent) {
  for (const element of parent.querySelectorAll(".reply")) element.remove();
  for (const control of parent.querySelectorAll("[aria-invalid]")) control.ariaInvalid = null;
}

/** The visible control for a field such as `hours.1.days`, or else for the nearest field that holds it. */
function controlFor(form, field) {
  if (!field) return null;
  const named = form.querySelectorAll(["name", "data-field", "data-list"].map((key) => `[${key}="${CSS.escape(field)}"]`));
  const usable = [...named].find((each) => !each.matches("button, [type=hidden], [hidden], [hidden] *"));
  return usable ?? controlFor(form, field.split(".").slice(0, -1).join("."));
}

/** Shows each of a problem's errors beside its field, and anything else under the form. */
export function showProblem(form, problem) {
  const errors = (problem.errors ?? []).map(({ field, detail }) => ({ control: controlFor(form, field), detail }));
  const placed = errors.filter(({ control }) => control);
  for (const { control, detail } of placed) {
    control.ariaInvalid = "true";
    control.closest("details")?.setAttribute("open", "");
    say(control.closest("label") ?? control, detail, "field-error bad", "small");
  }
  const first = placed[0]?.control;
  (first?.querySelector("input") ?? first)?.focus();
  if (placed.length && placed.length === errors.length) return;
  if (form.matches(".inline") || !form.isConnected) toast(problem.message, true);
  else say(form, problem.message, "notice bad").scrollIntoView({ block: "nearest" });
}

document.addEventListener("input", ({ target }) => {
  const control = target.closest("[aria-invalid]");
  if (!control) return;
  clearMessages(control.closest("label") ?? control);
  control.ariaInvalid = null;
});

if (sessionStorage.toast) toast(...JSON.parse(sessionStorage.toast));
sessionStorage.removeItem("toast");
