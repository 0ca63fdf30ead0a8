// The tasks that a user was waiting for when their session ended. They are kept
// in the tab's storage, since signing in again may leave the page.

/** @typedef {{ user: string, ids: Set<string> }} Unfinished */

/** @param {URL} base */
const key = (base) => `taskcenter.unfinished ${base}`;

/**
 * @param {URL} base
 * @param {Unfinished | undefined} unfinished Undefined to forget them.
 */
export function storeUnfinished(base, unfinished) {
  try {
    if (unfinished) sessionStorage.setItem(key(base), JSON.stringify([unfinished.user, ...unfinished.ids]));
    else sessionStorage.removeItem(key(base));
  } catch {
    // The browser's settings forbid it, so they last only as long as the page.
  }
}

/**
 * @param {URL} base
 * @returns {Unfinished}
 */
export function storedUnfinished(base) {
  try {
    const [user = "", ...ids] = JSON.parse(sessionStorage.getItem(key(base)) ?? "[]");
    return { user, ids: new Set(ids) };
  } catch {
    return { user: "", ids: new Set() };
  }
}
