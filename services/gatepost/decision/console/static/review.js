// Ties a guard's answer to the vehicle that they were looking at.
//
// The page's address names the vehicle on show, so that no refresh can bring another. Only a [data-show] link does.

import { fetchPage } from "./api.js";
import { say, toast } from "./messages.js";
import { morph, refresh } from "./refresh.js";

const SETTLE = 1000; // Milliseconds for which a new card takes no answer, as a tap may be on its way. Chosen by judgement.
const main = document.getElementById("main");
const card = () => document.querySelector("[data-decision]")?.dataset ?? {};

let shown = {}; // The card's data as it is on the screen.
let seen = {}; // The same, as the guard can be taken to know it. The server refuses an answer to an older version.
let ownVersion = 0; // The last version that came of the guard's own act.
let settling = null;
let moving = false;

function enableAnswers() {
  for (const button of document.querySelectorAll("#answer [name=outcome]")) button.disabled = settling !== null;
}

function settle() {
  clearTimeout(settling);
  settling = setTimeout(() => {
    settling = null;
    enableAnswers();
  }, SETTLE);
  enableAnswers();
}

function noteCard() {
  const now = { ...card() };
  const isAnother = now.decision !== shown.decision;
  if (isAnother) ownVersion = 0;
  if (isAnother && now.address) history.replaceState(null, "", now.address);
  if (isAnother || now.gist !== shown.gist) settle();
  if (isAnother || now.gist === seen.gist || Number(now.version) <= ownVersion || "answered" in now) seen = now;
  shown = now;
  enableAnswers();
}

async function moveTo(address) {
  if (moving) return;
  moving = true;
  try {
    const page = await fetchPage(address);
    history.replaceState(null, "", address);
    morph(main, page.getElementById("main"));
    scrollTo(0, 0);
  } catch (problem) {
    toast(problem.message, true);
  }
  moving = false;
}

document.addEventListener("refreshed", noteCard);

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[data-show]");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  moveTo(link.href);
});

document.addEventListener("values", ({ target: form, detail: values }) => {
  if (form.id === "answer") values.version = Number(seen.version);
});

document.addEventListener("reply", ({ target: form, detail: reply }) => {
  if (!reply.version || reply.id !== shown.decision) return;
  ownVersion = reply.version;
  noteCard(); // The live feed may have been quicker than this reply.
  if (form.id === "answer") return;
  form.querySelector(":focus")?.blur(); // Or the next key would be typed into the corrected plate.
  scrollTo(0, 0); // To the new verdict.
});

document.addEventListener("problem", async (event) => {
  const { target: form, detail: problem } = event;
  if (form.id !== "answer" || problem.status !== 409) return;
  event.preventDefault();
  settle();
  await refresh().catch(() => {}); // live.js says so when the page is out of date.
  if (!form.isConnected) return;
  seen = shown;
  settle();
  say(form, `Nothing was done. ${problem.message}`, "notice bad"); // Only now, when the next answer will count.
  scrollTo(0, 0);
});

document.addEventListener("keydown", (event) => {
  const typing = event.target.matches("input:not([type=checkbox]), select, textarea");
  if (typing && event.key === "Escape") event.target.blur();
  if (typing || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  const element = document.querySelector(`[data-key="${CSS.escape(event.key.toLowerCase())}"]`);
  if (!element) return /^\p{L}$/u.test(event.key) && settle(); // Stray typing must not reach its next "a".
  event.preventDefault();
  if (element.matches("input")) element.select();
  else element.click();
});

noteCard();
