// Builds elements, and words for figures. Text only ever enters the page as text nodes.

/** @typedef {Node | string | false | 0 | null | undefined} Child */

/**
 * @param {string} selector A tag and its classes, as in "p.note".
 * @param {Child[]} children
 */
export function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ");
  for (const child of children)
    if (child) element.append(typeof child === "string" ? legible(child) : child);
  return element;
}

/**
 * Drops a terminal's colours, and shows characters that would hide or reorder text.
 * @param {string} text
 */
export function legible(text) {
  return text
    .replace(/\p{Cc}\[[\d;]*m|\r(?=\n)/gu, (found) => (/^[\n\t]/.test(found) ? found : ""))
    .replace(/[^\P{Cc}\n\t]|\p{Bidi_Control}/gu, (found) => {
      const code = found.charCodeAt(0);
      return code < 32 ? String.fromCharCode(0x2400 + code) : `\\u${code.toString(16)}`;
    });
}

/**
 * @template {Element} T
 * @param {T} element
 * @param {Record<string, string | number>} attributes
 */
export function having(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, `${value}`);
  return element;
}

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * @param {string} classes As in ".chip".
 * @param {() => void} act
 * @param {Child[]} children
 */
export function button(classes, act, ...children) {
  const element = el(`button${classes}`, ...children);
  element.addEventListener("click", act);
  return element;
}

/**
 * A row that opens. Its body is built when it first does.
 * @param {string} classes
 * @param {Child[]} heading
 * @param {() => Child[]} body
 */
export function fold(classes, heading, body, open = false) {
  const element = el(`details${classes}`, el("summary.stop", ...heading));
  const fill = () => element.children.length === 1 && element.append(el("div.body", ...body()));
  element.addEventListener("toggle", fill);
  element.firstChild?.addEventListener("click", fill);
  if (open) {
    fill();
    element.setAttribute("open", "");
  }
  return element;
}

/**
 * Shows a long list a page at a time, which keeps the document small.
 * @template T
 * @param {T[]} items
 * @param {number} first How many to begin with.
 * @param {(item: T, index: number) => HTMLElement} render
 */
export function paged(items, first, render) {
  const list = el("div.list");
  let shown = 0;
  /** @param {number} count */
  const extend = (count) => {
    const rows = items.slice(shown, shown + count).map((item) => render(item, shown++));
    more.before(...rows);
    more.textContent = `Show more (${figure(items.length - shown)} left)`;
    if (shown === items.length) more.remove();
    return rows[0];
  };
  const more = button(".more.stop", () => {
    const row = extend(Math.max(first, 200));
    /** @type {HTMLElement} */ (row.querySelector(".stop") ?? row).focus();
  });
  list.append(more);
  extend(first);
  return list;
}

/** @param {HTMLElement} element Becomes a place where j and k stop. */
export function stop(element) {
  element.classList.add("stop");
  return having(element, { tabindex: -1 });
}

/** @param {string} word A verdict, status or severity. */
export const badge = (word) => el(`span.badge.${word}`, word);

/** @param {string} text */
export const empty = (text) => el("p.empty", text);

/** @param {string} text */
export function command(text) {
  const code = el("code", text);
  const copy = button(
    ".copy",
    async () => {
      getSelection()?.selectAllChildren(code);
      // Without the permission, the command stays selected for Ctrl-C.
      copy.textContent = await navigator.clipboard?.writeText(text).then(
        () => "Copied",
        () => "Selected",
      );
    },
    "Copy",
  );
  return el("div.command", code, copy);
}

const dates = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
const digits = new Intl.NumberFormat("en", { maximumFractionDigits: 2 });

/** @param {number} number */
export const figure = (number) => digits.format(number);

/**
 * @param {number} count
 * @param {string} noun
 */
export const counted = (count, noun) => `${figure(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @param {number} us */
export function duration(us) {
  if (us < 9950) return `${Number((us / 1000).toFixed(1))}ms`;
  if (us < 999_500) return `${Math.round(us / 1000)}ms`;
  if (us < 59.95e6) return `${(us / 1e6).toFixed(1)}s`;
  const seconds = Math.round(us / 1e6);
  return `${Math.floor(seconds / 60)}m ${`${seconds % 60}`.padStart(2, "0")}s`;
}

/** @param {number} bytes */
export const size = (bytes) => `${figure(Math.ceil(bytes / 2 ** 20))} MiB`;

/** @param {number} number */
export const quantity = (number, unit = "") => `${Number(number.toPrecision(6))} ${unit}`.trim();

/** @param {number} us Since 1970. */
export const moment = (us) => dates.format(us / 1000);

/** @param {number} fraction */
export const percent = (fraction) => `${(100 * fraction).toFixed(3)}%`;

/** @param {number[]} numbers */
export const largest = (numbers) => numbers.reduce((a, b) => Math.max(a, b), 0);
