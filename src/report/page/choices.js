// The reader's choice of view, search and filters.

/** Kept in the address, so that a view can be linked to and Back works. */
export const choices = () => new URLSearchParams(location.hash.slice(1));

/**
 * @param {Record<string, string>} changes An empty value takes a choice back.
 * @param {"pushState" | "replaceState"} how
 */
export function choose(changes, how = "pushState") {
  const next = choices();
  for (const [name, value] of Object.entries(changes))
    if (value) next.set(name, value);
    else next.delete(name);
  // A sandboxed frame may not touch its history.
  try {
    history[how](null, "", `#${next}`);
    dispatchEvent(new Event("hashchange"));
  } catch {
    location.hash = `${next}`;
  }
}

/** A check that a text in lower case has every word of the search, and none of those with "-". */
export function searcher() {
  const words = (choices().get("q") ?? "").toLowerCase().match(/\S+/g) ?? [];
  return (/** @type {string} */ text) =>
    words.every((word) => (/^-./.test(word) ? !text.includes(word.slice(1)) : text.includes(word)));
}
