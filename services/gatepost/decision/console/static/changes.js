// Shows the report of an import or an undo: its notices, and every change as old and new.

import { toast } from "./messages.js";

export const PAGE = 200; // Changes shown at a time. Chosen by judgement.
const [report, notices, list, more] = ["report", "notices", "changes", "more"].map((id) => document.getElementById(id));

export const countsOf = ({ counts }) => Object.entries(counts).map(([what, count]) => `${count} ${what}`).join(", ");

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function folded(title, lines) {
  if (!lines.length) return [];
  const items = element("ul", "", ...lines.map((line) => element("li", "", line)));
  return [Object.assign(element("details", "", element("summary", "", `${title} (${lines.length})`), items), { open: lines.length <= 10 })];
}

function values({ old, new: now }, change) {
  if (change === "updated") return [element("del", "", old ?? "nothing"), " → ", element("ins", "", now ?? "nothing")];
  return [change === "added" ? now : element("del", "", old)];
}

function item({ change, subject, fields, widens, plate, standing }) {
  const what = element("div", "what", element(plate ? "span" : "b", plate ? "plate" : "", subject), `${plate ? "" : "holder "}${change}`);
  what.append(...widens.map((each) => element("span", "badge deny", each)));
  if (standing && standing.outcome !== "allow") what.append(element("small", "wide", `${standing.outcome === "deny" ? "It will be denied." : "A guard will decide."} ${standing.why}`));
  const lines = fields.flatMap((each) => [element("dt", "", each.field.replaceAll("_", " ")), element("dd", "", ...values(each, change))]);
  return element("li", "", what, element("dl", "", ...lines));
}

function append(page) {
  list.append(...[...page.rows, ...page.holders].map(item));
  more.hidden = list.children.length >= page.changes;
  more.textContent = `Show more (${page.changes - list.children.length} left)`;
}

/** Shows a report's first page. `fetchFrom(offset)` gets a further one. */
export function showReport(first, fetchFrom) {
  const wider = Object.entries(first.widening).map(([what, count]) => `${what} (${count})`).join(", ");
  const own = first.columns.filter(({ use }) => use === "keep").map(({ heading }) => heading);
  notices.replaceChildren(
    ...(wider ? [element("p", "notice bad", `Access is widened: ${wider}.`)] : []),
    ...first.warnings.map((text) => element("p", "notice", text)),
    ...(own.length ? [element("p", "muted", `Kept as your own columns, with no effect at a gate: ${own.join(", ")}.`)] : []),
    ...folded("Left as they are", first.kept.map(({ subject, why }) => `${subject}: ${why}`)),
    ...folded("Rows skipped", first.skipped.map(({ row, text, why }) => `Row ${row} (${text}): ${why}`)),
  );
  list.replaceChildren();
  append(first);
  more.onclick = async () => {
    more.disabled = true;
    try {
      const page = await fetchFrom(list.children.length);
      if (page.fingerprint === first.fingerprint) append(page);
      else toast("The registry has changed meanwhile. Preview it again.", true);
    } catch (problem) {
      toast(problem.message, true);
    }
    more.disabled = false;
  };
  report.hidden = false;
}
