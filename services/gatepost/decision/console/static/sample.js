// The buttons and keys of the spot check.

// A second tap, or a key that is held down, must not mark the next decision unseen.
const WAKE_AFTER_MS = 600;

const buttons = [...document.querySelectorAll("[data-judge]")];

addEventListener("load", () => setTimeout(() => buttons.forEach((button) => (button.disabled = false)), WAKE_AFTER_MS));

document.addEventListener("keydown", (event) => {
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  buttons.find((button) => button.dataset.judge === event.key.toLowerCase())?.click();
});
