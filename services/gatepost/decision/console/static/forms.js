// Sends forms to the API. A simple form needs no script of its own:
//
//   data-call="METHOD /path/{field}"  the request; fields that the path does not use go in its body
//   data-body='{"a": 1}'              values that have no field
//   data-confirm, data-busy           a question to ask first, and a text to show meanwhile
//   data-then                         "refresh" (the default), "stay", "report", "secret", or a page to open
//   data-refresh="id"                 the region to refresh, in place of the whole page
//   data-done                         the toast, unless the reply has warnings
//
// The form fires "values" before the call, and "reply" or "problem" after it. A page's module may change the first
// one's detail, and cancel the others to take over.

import { call } from "./api.js";
import { clearMessages, goTo, say, showProblem, toast } from "./messages.js";
import { refresh } from "./refresh.js";

function valueOf(field) {
  if (field.type === "checkbox") return field.checked;
  if (field.value === "") return "keepBlank" in field.dataset ? "" : null;
  return field.type === "number" ? Number(field.value) : field.value;
}

export const ticked = (parent) => [...parent.querySelectorAll("[type=checkbox][value]:checked")].map((box) => box.value);

const fire = (form, type, detail) => form.dispatchEvent(new CustomEvent(type, { detail, bubbles: true, cancelable: true }));

/** A form's values. A name such as `barrier.url` nests, and a [data-list] gives its ticked boxes, or null for "all". */
export function valuesOf(form, submitter) {
  const values = JSON.parse(form.dataset.body ?? "{}");
  for (const field of form.querySelectorAll(":is(input, select, textarea)[name]:enabled:not([type=file], [type=radio]:not(:checked))")) {
    if (field.type === "password" && !field.value) continue;
    const [outer, inner] = field.name.split(".");
    if (inner) (values[outer] ??= {})[inner] = valueOf(field);
    else values[outer] = valueOf(field);
  }
  for (const list of form.querySelectorAll("[data-list]:not(:disabled)")) {
    values[list.dataset.list] = list.querySelector("[data-all]:checked") ? null : ticked(list);
  }
  if (submitter?.name) values[submitter.name] = submitter.value;
  fire(form, "values", values);
  return values;
}

/** Runs `work` for a form, unless it is busy already, and shows what `work` throws. */
export async function attempt(form, work) {
  if (form.ariaBusy) return;
  clearMessages(form);
  form.ariaBusy = "true";
  const working = form.dataset.busy ? say(form, form.dataset.busy, "muted") : null;
  try {
    await work();
  } catch (problem) {
    if (fire(form, "problem", problem)) showProblem(form, problem);
  } finally {
    working?.remove();
    form.ariaBusy = null;
  }
}

const filled = (pattern, values) => pattern.replace(/{(\w+)}/g, (_, name) => encodeURIComponent(values[name]));

function send(form, values) {
  const [, method, pattern] = form.dataset.call.match(/^(\w+) (.*)$/);
  const rest = Object.entries(values).filter(([name]) => !pattern.includes(`{${name}}`));
  const file = form.querySelector("[type=file]")?.files[0];
  if (!file && method !== "GET") return call(method, filled(pattern, values), Object.fromEntries(rest));
  const query = new URLSearchParams(rest.filter(([, value]) => value !== null));
  return call(method, `${filled(pattern, values)}?${query}`, file);
}

/** Shows what the server now holds, in `form` too. Other forms keep their edits. */
export async function showSaved(form, done = "") {
  try {
    await refresh(document.getElementById(form.dataset.refresh ?? "main"));
  } catch (problem) {
    return toast(`${done || "That was done."} The page could not be brought up to date. ${problem.message}`, true);
  }
  form.reset();
  form.querySelector("[autofocus]")?.focus();
  if (done) toast(done);
}

async function follow(form, reply, values) {
  const then = form.dataset.then ?? "refresh";
  const done = reply.warnings?.join(" ") || form.dataset.done;
  if (then === "refresh") await showSaved(form, done);
  else if (then === "report") toast(reply.message, !reply.worked);
  else if (then === "secret") {
    say(form, form.dataset.secret.replace("{secret}", () => reply.secret), "secret", "output");
    say(form, "Copy it now: it is not shown again.", "muted");
    await showSaved(form, done);
  } else if (then !== "stay") goTo(filled(then, { ...values, ...reply }), done);
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!form.dataset.call || event.defaultPrevented) return;
  event.preventDefault();
  if (form.ariaBusy || (form.dataset.confirm && !confirm(form.dataset.confirm))) return;
  attempt(form, async () => {
    const values = valuesOf(form, event.submitter);
    const reply = await send(form, values);
    if (fire(form, "reply", reply)) await follow(form, reply, values);
  });
});

// In a list, "all" and a choice of some exclude each other.
document.addEventListener("change", ({ target }) => {
  if (!target.matches("[data-list] :checked")) return;
  const others = target.matches("[data-all]") ? "[type=checkbox][value]" : "[data-all]";
  for (const box of target.closest("[data-list]").querySelectorAll(others)) box.checked = false;
});
