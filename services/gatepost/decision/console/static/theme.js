// Runs before the page is painted, so that it never flashes in the other theme.
if (localStorage.theme) document.documentElement.dataset.theme = localStorage.theme;

document.addEventListener("click", (event) => {
  if (event.target.id !== "theme") return;
  const preferred = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const next = (localStorage.theme ?? preferred) === "dark" ? "light" : "dark";
  localStorage.theme = document.documentElement.dataset.theme = next;
});
