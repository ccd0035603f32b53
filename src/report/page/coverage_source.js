// One file of the coverage page, line by line.
import { choices, choose } from "./choices.js";
import { el, figure, having, stop } from "./dom.js";

/**
 * @typedef {object} Detail
 * @property {string} [text]
 * @property {string} [why_not] Why there is no text.
 * @property {number[]} lines Pairs: the distance from the line before, and hits; -1 for none.
 * @property {number[]} branches Triples: a line, its covered branches, and all of them.
 * @property {number[]} changed Pairs: the first and last line of a change.
 * @typedef {{ hits: number, taken?: number, ways?: number }} Mark
 */

// The browser lays out only the blocks in view.
const BLOCK_LINES = 100;
const compact = new Intl.NumberFormat("en", { notation: "compact" });

/** @param {Detail} detail */
function marksOf({ lines, branches }) {
  /** @type {Map<number, Mark>} */
  const marks = new Map();
  for (let i = 0, line = 0; i < lines.length; i += 2)
    marks.set((line += lines[i]), { hits: lines[i + 1] });
  for (let i = 0; i < branches.length; i += 3)
    Object.assign(marks.get(branches[i]) ?? {}, { taken: branches[i + 1], ways: branches[i + 2] });
  return marks;
}

/** @param {Mark | undefined} mark */
function stateOf(mark) {
  if (!mark) return "plain";
  return mark.hits === 0 ? "missed" : mark.taken === mark.ways ? "covered" : "partial";
}

/**
 * @param {number} number
 * @param {string} text
 * @param {Mark | undefined} mark
 */
function codeLine(number, text, mark) {
  const address = choices();
  address.set("line", `${number}`);
  const hits = el("span", mark && mark.hits >= 0 && `${compact.format(mark.hits)}×`);
  const ways = el("span", mark?.ways && `${mark.taken}/${mark.ways}`);
  if (mark && mark.hits >= 1000) hits.title = `${figure(mark.hits)} times`;
  if (mark?.ways) ways.title = `${mark.taken} of ${mark.ways} branches taken`;
  const link = having(el("a", `${number}`), { href: `#${address}`, tabindex: -1 });
  const row = el(`div.code.${stateOf(mark)}`, link, hits, ways, el("span", text));
  return having(row, { id: `line-${number}` });
}

/** @param {MouseEvent} event Marks a line in the address, and leaves the page as it is. */
function pointAtLine(event) {
  if (!(event.target instanceof HTMLAnchorElement) || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  try {
    history.replaceState(null, "", event.target.href);
    stop(/** @type {HTMLElement} */ (event.target.parentElement)).focus();
  } catch {
    choose({ line: event.target.text });
  }
}

/** @param {Detail} detail */
export function annotatedSource(detail) {
  const marks = marksOf(detail);
  const texts = detail.text?.replace(/\n$/, "").split("\n") ?? [];
  const beyond = [...marks.keys()].filter((number) => number > texts.length);
  const listing = el("pre.card.listing");
  let [change, lastState] = [0, "covered"];
  [...texts.map((_, i) => i + 1), ...beyond].forEach((number, i) => {
    const state = stateOf(marks.get(number));
    const row = codeLine(number, texts[number - 1] ?? "", marks.get(number));
    while (detail.changed[change + 1] < number) change += 2;
    row.classList.toggle("changed", detail.changed[change] <= number);
    if (state !== lastState && ["missed", "partial"].includes(state)) stop(row);
    if (state !== "plain") lastState = state;
    if (i % BLOCK_LINES === 0) listing.append(el("div"));
    listing.lastElementChild?.append(row);
  });
  listing.addEventListener("click", pointAtLine);
  const doubt = detail.why_not
    ? `The source is not shown: ${detail.why_not}.`
    : beyond.length && "The reports have lines past this file's end: it has changed since.";
  return [doubt && el("p.heading.faint", doubt), listing];
}
