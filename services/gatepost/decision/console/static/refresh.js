// Brings a region of the page up to date in place. Elements that are still there stay the same elements, so the
// browser keeps their focus, their listeners and whatever was typed in them. An element with data-keep is left alone.

import { fetchPage } from "./api.js";

const NAMED = "[id], [data-call], [name], [href], option, [type=checkbox]";
const USERS_OWN = new Set(["open", "aria-busy", "aria-invalid", "data-edited"]);
const latest = new WeakMap();

const isElement = (node) => node instanceof Element;
const isMessage = (node) => isElement(node) && node.matches(".reply");

/** What tells an element from its siblings. One with a name is never reused for one with another name. */
function nameOf(node) {
  if (!node?.matches(NAMED)) return "";
  const choice = node.matches("option, button, [type=checkbox], [type=radio]") ? "value" : "";
  return node.getAttribute("id") ?? ["data-call", "name", "href", choice].map((key) => node.getAttribute(key)).join(" ");
}

// A row or a card is known by the first named element in it. Failing that, any nameless one of its kind will do.
const looseKey = (node) => `${node.nodeName} ${nameOf(node)}`;
const exactKey = (node) => `${looseKey(node)} ${nameOf(node) || nameOf(node.querySelector(NAMED)) || node.className}`;

/** Maps each fresh node to the old node that it continues, if there is one. */
function pair(olds, news) {
  const pairs = new Map();
  let free = olds;
  for (const keyOf of [exactKey, looseKey]) {
    const waiting = Map.groupBy(free, keyOf);
    for (const node of news) {
      const old = pairs.has(node) ? null : waiting.get(keyOf(node))?.shift();
      if (old) pairs.set(node, old);
    }
    const taken = new Set(pairs.values());
    free = free.filter((node) => !taken.has(node));
  }
  return pairs;
}

function updateAttributes(old, fresh) {
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (USERS_OWN.has(name) || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
}

function updateChildren(old, fresh) {
  const [olds, news] = [[...old.childNodes].filter((node) => !isMessage(node)), [...fresh.childNodes]];
  const pairs = pair(olds.filter(isElement), news.filter(isElement));
  const staying = new Set(pairs.values());
  for (const node of olds) if (!staying.has(node)) node.remove();
  let place = old.firstChild;
  for (const node of news) {
    const next = pairs.get(node) ?? node;
    if (next === place) place = place.nextSibling;
    else old.insertBefore(next, place);
    if (next !== node) update(next, node);
  }
}

function update(old, fresh) {
  if (old.matches("[data-keep]") || old.isEqualNode(fresh)) return;
  updateAttributes(old, fresh);
  updateChildren(old, fresh);
}

/** Makes `region` look like `fresh`, which is an element of a page that was fetched. */
export function morph(region, fresh) {
  const focused = document.activeElement;
  update(region, fresh);
  if (focused.isConnected && focused !== document.activeElement) focused.focus({ preventScroll: true });
  region.dispatchEvent(new Event("refreshed", { bubbles: true }));
}

/** Refreshes a region from the element with the same id at `url`. An answer is dropped if a later one overtook it,
 * or if the page has moved to another address meanwhile. */
export async function refresh(region = document.getElementById("main"), url = location.href) {
  const [asked, here] = [performance.now(), location.href];
  const fresh = (await fetchPage(url)).getElementById(region.id);
  if (asked < latest.get(region) || here !== location.href) return;
  latest.set(region, asked);
  if (fresh) morph(region, fresh);
  else region.remove();
}
