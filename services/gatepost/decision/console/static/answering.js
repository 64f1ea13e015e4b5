// A guard's answer to a review, and the keys that give it.

import { goTo } from "./messages.js";

document.addEventListener("reply", (event) => {
  if (!event.target.matches(".answer") || event.detail.barrier !== "vehicle_gone" || event.detail.outcome !== "allow") return;
  event.preventDefault();
  goTo(`/decisions/${event.detail.id}`, "Allowed, but the barrier stayed shut. If the vehicle is still there, say so below.");
});

document.addEventListener("problem", (event) => {
  const { onConflict } = event.target.dataset;
  if (!onConflict || event.detail.status !== 409) return;
  event.preventDefault();
  goTo(onConflict, `Nothing was done. ${event.detail.message}`, true);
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
