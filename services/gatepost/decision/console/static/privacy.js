// Shows what an erasure removed, in place of what was held.

document.addEventListener("reply", ({ target, detail }) => {
  if (!target.closest("#held")) return;
  const erased = document.getElementById("erased");
  const items = detail.in_words.map((textContent) => Object.assign(document.createElement("li"), { textContent }));
  erased.querySelector("ul").replaceChildren(...items);
  document.getElementById("held").remove();
  erased.hidden = false;
  erased.focus();
  history.replaceState(null, "", "/privacy");
});
