// Keeps the banner of open alarms current on every page, and sounds until each has been acknowledged.

import { call } from "./api.js";
import { toast } from "./messages.js";
import { refresh } from "./refresh.js";
import { beep } from "./sound.js";

const TICK = 4000; // Milliseconds between polls, and between sounds. Chosen by judgement.
const ALARM_TONES = [988, 494, 988, 494]; // Hertz.
const MUTED = "muted-alarms"; // Those that someone who may not acknowledge has muted in this tab.
const banner = document.getElementById("alarm-banner");

const sounding = () => banner.dataset.sounding.split(" ").filter(Boolean);
// A failure leaves the banner as it was. live.js says that the connection is lost.
const update = () => refresh(banner, "/alarms/banner").catch(() => {});

async function keepCurrent() {
  await update();
  setTimeout(keepCurrent, TICK);
}

function sound() {
  const muted = sessionStorage.getItem(MUTED) ?? "";
  if (sounding().some((id) => !muted.includes(id))) beep(ALARM_TONES);
}

async function acknowledge() {
  try {
    await Promise.all(sounding().map((id) => call("POST", `/v1/alarms/${id}/acknowledge`)));
  } catch (problem) {
    toast(problem.message, true);
  }
  await update();
}

function mute() {
  sessionStorage.setItem(MUTED, banner.dataset.sounding);
  toast("Muted in this tab. A new alarm will sound.");
}

banner.addEventListener("click", ({ target }) => {
  if (target.matches("[data-acknowledge]")) acknowledge();
  if (target.matches("[data-mute]")) mute();
});
setTimeout(keepCurrent, TICK);
setInterval(sound, TICK);
sound();
