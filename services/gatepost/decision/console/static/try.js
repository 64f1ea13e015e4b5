// Shows the verdict on a photo, and takes it away as soon as it may be about another one.

const [form, tried] = ["try", "tried"].map((id) => document.getElementById(id));

for (const type of ["change", "submit"]) form.addEventListener(type, () => (tried.hidden = true));

form.addEventListener("reply", ({ detail }) => {
  const badge = tried.querySelector(".badge");
  badge.className = `badge ${detail.verdict.outcome}`;
  badge.textContent = { allow: "✓ Allow", review: "? Review", deny: "✕ Deny", none: "– None" }[detail.verdict.outcome];
  tried.querySelector(".why").textContent = detail.explanation;
  tried.querySelector("img").src = `data:image/jpeg;base64,${detail.drawn_jpeg}`;
  tried.hidden = false;
});
