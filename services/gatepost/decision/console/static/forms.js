// A form with data-call="METHOD /path/{field}" is sent to the API. data-then says what follows.

const csrf = document.querySelector("meta[name=csrf-token]").content;

function toast(text, bad = false) {
  const element = document.getElementById("toast");
  element.textContent = text;
  element.className = bad ? "bad" : "";
  clearTimeout(element.timer);
  element.timer = setTimeout(() => (element.textContent = ""), bad ? 15000 : 6000);
}

function show(form, text, kind) {
  const element = document.createElement(kind === "secret" ? "output" : "p");
  element.className = `reply wide ${kind}`;
  element.textContent = text;
  element.setAttribute("role", kind === "notice bad" ? "alert" : "status");
  form.append(element);
}

function valueOf(field) {
  if (field.type === "checkbox") return field.checked;
  if (field.value === "") return "keepBlank" in field.dataset ? "" : null;
  if ("json" in field.dataset) return JSON.parse(field.value);
  return field.type === "number" ? Number(field.value) : field.value;
}

const ticked = (parent) => [...parent.querySelectorAll("input[value][type=checkbox]:checked")].map((box) => box.value);

function valuesOf(form, submitter) {
  const values = JSON.parse(form.dataset.body ?? "{}");
  for (const field of form.querySelectorAll("input[name]:not([type=file]), select[name]")) {
    if (field.type === "password" && !field.value) continue;
    const [outer, inner] = field.name.split(".");
    if (inner) (values[outer] ??= {})[inner] = valueOf(field);
    else values[outer] = valueOf(field);
  }
  if (values.barrier?.kind === null) values.barrier = null;
  for (const list of form.querySelectorAll("[data-list]")) {
    values[list.dataset.list] = list.querySelector("[data-all]:checked") ? null : ticked(list);
  }
  if (form.querySelector("[data-hours]")) {
    values.hours = [...form.querySelectorAll("[data-span]")].map((span) => {
      const [start, end] = [...span.querySelectorAll("[type=time]")].map((field) => field.value);
      return { days: ticked(span), start, end };
    });
  }
  if (submitter?.name) values[submitter.name] = submitter.value;
  return values;
}

async function call(form, submitter) {
  const values = valuesOf(form, submitter);
  const fill = (pattern) => pattern.replace(/{(\w+)}/g, (_, name) => encodeURIComponent(values[name]));
  const [method, pattern] = form.dataset.call.split(" ");
  const then = fill(form.dataset.then ?? "reload");
  const rest = Object.entries(values).filter(([name]) => !pattern.includes(`{${name}}`));
  const file = form.querySelector("[type=file]")?.files[0];
  const query = file ? `?${new URLSearchParams(rest.filter(([, value]) => value !== null))}` : "";
  const response = await fetch(fill(pattern) + query, {
    method,
    headers: { "X-CSRF-Token": csrf, "Content-Type": file ? "application/octet-stream" : "application/json" },
    body: file ?? JSON.stringify(Object.fromEntries(rest)),
  });
  if (response.status === 401 && pattern !== "/sign-in") return location.assign("/sign-in");
  const reply = response.status === 204 ? {} : await response.json();
  if (response.status === 409 && form.dataset.onConflict) {
    sessionStorage.refused = reply.detail;
    return location.assign(form.dataset.onConflict);
  }
  if (!response.ok) throw new Error(reply.detail);
  if (then === "stay") form.dispatchEvent(new CustomEvent("reply", { detail: reply }));
  else if (then === "report") toast(reply.message, !reply.worked);
  else if (then === "secret") {
    show(form, form.dataset.secret.replace("{secret}", reply.secret), "secret");
    show(form, "Copy it now: it is not shown again.", "muted");
  } else {
    const shut = values.outcome && reply.barrier === "vehicle_gone";
    const gone = shut && "Allowed, but the barrier stayed shut. If the vehicle is still there, say so below.";
    sessionStorage.done = gone || reply.warnings?.join(" ") || (form.dataset.done ?? "");
    if (shut) location.assign(`/decisions/${reply.id}`);
    else if (then === "reload") location.reload();
    else location.assign(then);
  }
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (!form.dataset.call) return;
  event.preventDefault();
  if (form.ariaBusy || (form.dataset.confirm && !confirm(form.dataset.confirm))) return;
  form.querySelectorAll(".reply").forEach((element) => element.remove());
  form.ariaBusy = "true";
  if (form.dataset.busy) show(form, form.dataset.busy, "muted working");
  try {
    await call(form, event.submitter);
  } catch (error) {
    const text = error instanceof TypeError ? "Gatepost did not answer." : error.message;
    if (form.classList.contains("inline")) toast(text, true);
    else show(form, text, "notice bad");
  }
  form.querySelector(".working")?.remove();
  form.ariaBusy = null;
});

document.addEventListener("click", ({ target }) => {
  if (target.matches("[data-remove-span]")) target.closest("[data-span]").remove();
  if (target.matches("[data-add-span]")) target.before(target.previousElementSibling.content.cloneNode(true));
  if (target.matches("[data-list] [value]")) target.closest("[data-list]").querySelector("[data-all]:checked")?.click();
});

// A key that is held down, or typed as the page appears, must not answer the next vehicle unseen.
const KEYS_FROM = performance.now() + 500;

document.addEventListener("keydown", (event) => {
  const typing = event.target.matches("input, select, textarea");
  if (typing && event.key === "Escape") event.target.blur();
  if (typing || event.repeat || event.ctrlKey || event.metaKey || event.altKey || event.timeStamp < KEYS_FROM) return;
  const element = document.querySelector(`[data-key="${CSS.escape(event.key.toLowerCase())}"]`);
  if (!element) return;
  event.preventDefault();
  if (element.matches("input")) element.select();
  else element.click();
});

if (sessionStorage.done) toast(sessionStorage.done);
if (sessionStorage.refused) toast(`Nothing was done. ${sessionStorage.refused}`, true);
sessionStorage.removeItem("done");
sessionStorage.removeItem("refused");
