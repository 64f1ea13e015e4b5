// Shows the cut-out of a permit and takes the manager's corrections. Only the second form changes the site.

import { clearMessages } from "./messages.js";

const [cut, teach, correct, keepColours, typedBox, useCorners] =
  ["cut", "teach", "correct", "keep-colours", "typed-box", "use-corners"].map((id) => document.getElementById(id));
const [photo, canvas] = correct.querySelector(".marked").children;
const MIN_DRAG = 0.02; // Of the picture's width. Less is a tap.
const NO_CORRECTION = { box: "", outline: "", white: "", keep_colours: "" };
let corners = [];
let dragFrom = null;

const tool = () => correct.querySelector("[name=tool]:checked").value;

function draw(outline, dots = []) {
  canvas.querySelector("polygon").setAttribute("points", outline.join(" "));
  canvas.querySelector("path").setAttribute("d", dots.map((point) => `M${point}h0`).join(""));
}

function cutOut(changes) {
  for (const form of [cut, teach]) {
    for (const [name, value] of Object.entries(changes)) form.elements[name].value = value;
  }
  keepColours.checked = Boolean(cut.elements.keep_colours.value);
  corners = [];
  useCorners.hidden = teach.hidden = true;
  clearMessages(teach);
  cut.requestSubmit();
}

// The answer to an earlier correction must not be shown as that of a later one.
new MutationObserver(() => {
  correct.inert = cut.elements.file.disabled = Boolean(cut.ariaBusy);
}).observe(cut, { attributeFilter: ["aria-busy"] });

cut.elements.file.addEventListener("change", ({ target }) => {
  correct.hidden = true;
  if (!target.files.length) return;
  teach.querySelector("[type=file]").files = target.files;
  const reader = new FileReader();
  reader.onload = () => (photo.src = reader.result);
  reader.readAsDataURL(target.files[0]);
  draw([]);
  cutOut(NO_CORRECTION);
});

photo.addEventListener("load", () => {
  canvas.setAttribute("viewBox", `0 0 ${photo.naturalWidth} ${photo.naturalHeight}`);
  correct.hidden = false;
});

cut.addEventListener("reply", ({ detail }) => {
  const notice = teach.querySelector(".notice");
  notice.textContent = detail.warnings.join(" ");
  notice.hidden = !detail.warnings.length;
  teach.querySelector(".cut-out").src = `data:image/png;base64,${detail.png}`;
  draw(detail.outline, [cut.elements.white.value].filter(Boolean));
  teach.hidden = false;
});

teach.addEventListener("reply", () => {
  cut.reset();
  correct.hidden = true;
});

function pointOf({ clientX, clientY }) {
  const { left, top, width, height } = canvas.getBoundingClientRect();
  const within = (share, length) => Math.round(Math.min(Math.max(share, 0), 1) * length);
  return [within((clientX - left) / width, photo.naturalWidth), within((clientY - top) / height, photo.naturalHeight)];
}

canvas.addEventListener("pointerdown", (event) => {
  if (tool() !== "box") return;
  dragFrom = pointOf(event);
  canvas.setPointerCapture(event.pointerId);
});

function dragged(event) {
  const [[x, y], [toX, toY]] = [dragFrom, pointOf(event)];
  const box = [Math.min(x, toX), Math.min(y, toY), Math.max(x, toX), Math.max(y, toY)];
  return box[2] - box[0] > MIN_DRAG * photo.naturalWidth ? box : null;
}

canvas.addEventListener("pointermove", (event) => {
  const [left, top, right, bottom] = (dragFrom && dragged(event)) ?? [];
  if (right) draw([[left, top], [right, top], [right, bottom], [left, bottom]]);
});

canvas.addEventListener("pointerup", (event) => {
  const box = dragFrom && dragged(event);
  dragFrom = null;
  if (box) cutOut({ box, outline: "" });
});

canvas.addEventListener("click", (event) => {
  if (tool() === "white") cutOut({ white: pointOf(event), keep_colours: "" });
  if (tool() !== "outline") return;
  corners.push(pointOf(event));
  draw(corners, corners);
  teach.hidden = true;
  useCorners.hidden = corners.length < 3;
});

useCorners.addEventListener("click", () => cutOut({ box: "", outline: corners.join(" ") }));
typedBox.addEventListener("change", () => cutOut({ box: typedBox.value, outline: "" }));
keepColours.addEventListener("change", () => cutOut({ keep_colours: keepColours.checked ? "true" : "", white: "" }));
document.getElementById("start-again").addEventListener("click", () => cutOut(NO_CORRECTION));
