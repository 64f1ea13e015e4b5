// The page of gates and groups.

import "./hours.js";
import "./settings.js";

document.addEventListener("values", ({ detail: values }) => {
  const { barrier, forget_password: forget } = values;
  delete values.forget_password;
  if (forget) barrier.password ??= null;
  // A URL without a kind is sent as it is, and refused, so that it is never dropped unseen.
  if (barrier && !barrier.kind && !barrier.url && !barrier.password) values.barrier = null;
});
