// Puts the page together, and hears the keyboard.
import { memoryView, timelineView, trendsView } from "./charts.js";
import { byId, el, figure, having } from "./dom.js";
import { failuresView, testsView } from "./failures.js";
import { suitesView } from "./lists.js";
import { choices, choose, failed, run, tests } from "./run.js";
import { verdictParts } from "./verdict.js";

const VIEWS = [
  { id: "failures", name: "Failures", show: failuresView, count: failed.length },
  { id: "tests", name: "Tests", show: testsView, count: tests.length },
  { id: "suites", name: "Suites", show: suitesView, count: run.suites.length },
  { id: "timeline", name: "Timeline", show: timelineView },
  { id: "memory", name: "Memory", show: memoryView },
  { id: "trends", name: "Trends", show: trendsView },
];

const search = /** @type {HTMLInputElement} */ (byId("search"));

function currentView() {
  const usual = failed.length ? "failures" : run.suites.length > 1 ? "suites" : "tests";
  const named = (/** @type {string | null} */ id) => VIEWS.find((view) => view.id === id);
  return named(choices().get("view")) ?? named(usual) ?? VIEWS[0];
}

function render() {
  const view = currentView();
  const focused = document.activeElement?.id;
  const tabs = VIEWS.map(({ id, name, count }) => {
    const address = choices();
    address.set("view", id);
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
VIEWS.forEach(({ id }, i) => KEYS.set(`${i + 1}`, () => choose({ view: id })));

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
addEventListener("hashchange", render);
search.addEventListener("input", () => choose({ q: search.value }, "replaceState"));
byId("theme").addEventListener("click", switchTheme);

const darkness = matchMedia("(prefers-color-scheme: dark)");
const followSystem = () =>
  (document.documentElement.dataset.theme = darkness.matches ? "dark" : "light");
darkness.addEventListener("change", followSystem);
followSystem();

byId("verdict").replaceChildren(verdictParts());
byId("toolbar").hidden = byId("keys").hidden = false;
render();
