// Draws a camera's lane. The text field holds it, and is the way in by keyboard.

import "./settings.js";

const field = document.querySelector("[name=lane]");

function parsed() {
  try {
    return JSON.parse(field.value);
  } catch {
    return null;
  }
}

const corners = () => (Array.isArray(parsed()) ? parsed().map((point) => ({ x: Number(point?.x), y: Number(point?.y) })) : []);

function draw() {
  const canvas = document.getElementById("lane");
  const points = corners().map(({ x, y }) => `${x},${y}`);
  canvas?.querySelector("polygon").setAttribute("points", points.join(" "));
  canvas?.querySelector("path").setAttribute("d", points.map((point) => `M${point}h0`).join(""));
}

function set(points) {
  field.value = JSON.stringify(points);
  field.dispatchEvent(new Event("input", { bubbles: true }));
}

// Near the rim counts as on it, since a lane nearly always runs out of the picture.
const share = (offset, length) => {
  const value = offset / length;
  return value < 0.02 ? 0 : value > 0.98 ? 1 : Number(value.toFixed(3));
};

document.addEventListener("click", (event) => {
  const canvas = event.target.closest("#lane");
  if (!canvas) return;
  const { left, top, width, height } = canvas.getBoundingClientRect();
  set([...corners(), { x: share(event.clientX - left, width), y: share(event.clientY - top, height) }]);
});
document.getElementById("clear-lane").addEventListener("click", () => set([]));
field.addEventListener("input", draw);
field.form.addEventListener("values", ({ detail: values }) => (values.lane = parsed() ?? values.lane));
document.addEventListener("refreshed", draw);
document.getElementById("undo-corner").addEventListener("click", () => set(corners().slice(0, -1)));
draw();
