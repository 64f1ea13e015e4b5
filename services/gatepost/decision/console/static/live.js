// Keeps the count of waiting reviews current, and any page that has a [data-live]. Sounds while a vehicle waits.

import { fetchPage } from "./api.js";
import { refresh } from "./refresh.js";
import { beep } from "./sound.js";

const TICK = 5000; // Milliseconds between polls, and between beeps. Chosen by judgement.
const MIN_BEEP_GAP = 0.9 * TICK; // Polls do not all take equally long.
const WAITING_TONES = [660, 880]; // Hertz.
let updating = false;
let again = false;
let lastBeep = -Infinity;

async function countWaiting() {
  const { body } = await fetchPage("/waiting");
  for (const each of document.querySelectorAll("[data-waiting]")) each.innerHTML = body.innerHTML;
  if (!body.querySelector("[data-urgent]") || performance.now() - lastBeep < MIN_BEEP_GAP) return;
  lastBeep = performance.now();
  beep(WAITING_TONES);
}

function showTrouble(problem) {
  const notice = document.getElementById("offline");
  notice.hidden = !problem;
  if (problem) notice.textContent = `${problem.message} What you see may be out of date.`;
}

async function update() {
  if (updating) return (again = true);
  updating = true;
  do {
    again = false;
    const work = [countWaiting(), document.querySelector("[data-live]") && refresh()];
    showTrouble(await Promise.all(work).then(() => null, (problem) => problem));
  } while (again);
  updating = false;
}

// A browser allows six connections to a site, so a tab that is out of sight gives its stream up and only polls.
let stream;
function listen() {
  if (document.hidden) return stream?.close();
  if (stream && stream.readyState !== EventSource.CLOSED) return;
  stream = new EventSource("/v1/live");
  stream.addEventListener("decision", update);
}

function tick() {
  listen();
  update();
}

document.addEventListener("visibilitychange", tick);
setInterval(tick, TICK);
tick();
