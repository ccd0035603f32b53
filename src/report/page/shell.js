// What every page has: tabs, a search field, keys and two themes.
import { choices, choose } from "./choices.js";
import { byId, el, figure, having } from "./dom.js";

/** @typedef {{ id: string, name: string, show: () => import("./dom.js").Child[], count?: number }} View */

const search = /** @type {HTMLInputElement} */ (byId("search"));

/**
 * @param {View[]} views
 * @param {string} usual
 * @param {string[]} places
 */
function render(views, usual, places) {
  const named = (/** @type {string | null} */ id) => views.find((view) => view.id === id);
  const view = named(choices().get("view")) ?? named(usual) ?? views[0];
  const focused = document.activeElement?.id;
  const tabs = views.map(({ id, name, count }) => {
    const address = choices();
    address.set("view", id);
    places.forEach((place) => address.delete(place));
    return having(el("a", name, count && el("span.count", figure(count))), {
      id: `tab-${id}`,
      href: `#${address}`,
      "aria-current": `${id === view.id}`,
    });
  });
  byId("tabs").replaceChildren(...tabs);
  byId("view").replaceChildren(el("div", ...view.show()));
  search.value = choices().get("q") ?? "";
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

function switchTheme() {
  const { dataset } = document.documentElement;
  dataset.theme = dataset.theme === "dark" ? "light" : "dark";
}

/** @param {number} step */
function moveFocus(step) {
  const stops = [...byId("view").querySelectorAll(".stop")].filter(
    (stop) => !stop.closest("details:not([open]) > .body"),
  );
  const here = document.activeElement ?? document.body;
  const side = step > 0 ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING;
  const next = stops
    .filter((stop) => here.compareDocumentPosition(stop) & side)
    .at(step > 0 ? 0 : -1);
  if (next instanceof HTMLElement) next.focus();
}

function clearFilters() {
  choose({ q: "", suite: "", status: "", age: "" });
  search.blur();
}

/** @type {Map<string, () => void>} */
const KEYS = new Map([
  ["/", () => (search.focus(), search.select())],
  ["j", () => moveFocus(1)],
  ["k", () => moveFocus(-1)],
  ["t", switchTheme],
  ["Escape", clearFilters],
]);

const SEARCH_KEYS = new Map([
  ["Enter", () => moveFocus(1)],
  ["ArrowDown", () => moveFocus(1)],
  ["Escape", clearFilters],
]);

addEventListener("keydown", (event) => {
  const act = (event.target === search ? SEARCH_KEYS : KEYS).get(event.key);
  if (!act || event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  event.preventDefault();
  act();
});
search.addEventListener("input", () => choose({ q: search.value }, "replaceState"));
byId("theme").addEventListener("click", switchTheme);

const darkness = matchMedia("(prefers-color-scheme: dark)");
const followSystem = () =>
  (document.documentElement.dataset.theme = darkness.matches ? "dark" : "light");
darkness.addEventListener("change", followSystem);
followSystem();

/**
 * @param {HTMLElement} banner
 * @param {View[]} views
 * @param {string} usual The view to show when the address names none.
 * @param {string[]} places Choices within a view, which choosing a view takes back.
 */
export function startPage(banner, views, usual, places = []) {
  const nowhere = Object.fromEntries(places.map((place) => [place, ""]));
  views.forEach(({ id }, i) => KEYS.set(`${i + 1}`, () => choose({ ...nowhere, view: id })));
  addEventListener("hashchange", () => render(views, usual, places));
  byId("last-view").textContent = `${views.length}`;
  byId("verdict").replaceChildren(banner);
  byId("toolbar").hidden = byId("keys").hidden = false;
  render(views, usual, places);
}
