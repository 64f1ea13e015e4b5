// The forms for users, keys and passwords.

function offerWhatFitsTheRole() {
  for (const part of document.querySelectorAll("[data-roles]")) {
    part.hidden = part.disabled = !part.dataset.roles.split(" ").includes(part.form.elements.role.value);
  }
}

offerWhatFitsTheRole();
document.addEventListener("change", offerWhatFitsTheRole);
document.addEventListener("refreshed", offerWhatFitsTheRole);
document.addEventListener("reset", () => setTimeout(offerWhatFitsTheRole)); // The event comes before the reset.

document.addEventListener("input", ({ target }) => {
  const again = target.form?.querySelector("[data-repeats]");
  again?.setCustomValidity(again.value === target.form.elements[again.dataset.repeats].value ? "" : "The two differ.");
});
