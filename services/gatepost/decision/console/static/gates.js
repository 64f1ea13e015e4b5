// The page of gates and groups.

import "./hours.js";

document.addEventListener("values", ({ detail: values }) => {
  if (values.barrier?.kind === null) values.barrier = null;
});
