const tried = document.getElementById("tried");

document.getElementById("try").addEventListener("reply", ({ detail }) => {
  const badge = tried.querySelector(".badge");
  badge.className = `badge ${detail.verdict.outcome}`;
  badge.textContent = { allow: "✓ Allow", review: "? Review", deny: "✕ Deny", none: "– None" }[detail.verdict.outcome];
  tried.querySelector(".why").textContent = detail.explanation;
  tried.querySelector("img").src = `data:image/jpeg;base64,${detail.drawn_jpeg}`;
  tried.hidden = false;
});
