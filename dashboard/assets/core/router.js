/** @import { Props } from "./dom.js" */

const names = /** @type {const} */ ([
  "q", "kind", "service", "from", "to", "scope", "cursor", // the list
  "task", "section", // the detail panel
  "new", "definition", "corrects", "launched", // the launch dialog
  "fix", // the grid of rejected rows
  "undo", // the import whose undo is to be confirmed
  "schedule", // the id of one, or "all"
  "sign_in_error",
]);

/** @typedef {Record<typeof names[number] | "page", string>} Route An absent part is empty. */

/** Closes whatever is open over the list. */
export const noOverlay = { task: "", section: "", new: "", definition: "", corrects: "", launched: "", fix: "", undo: "", schedule: "" };

/** @param {string} text Such as "#/finished?task=…". */
export function parseRoute(text) {
  const [, page = "", query] = /^#?\/?([^?]*)\??(.*)$/s.exec(text) ?? [];
  const params = new URLSearchParams(query);
  return /** @type {Route} */ ({ page, ...Object.fromEntries(names.map((name) => [name, params.get(name) ?? ""])) });
}

/** @param {Route} route */
export function formatRoute(route) {
  const query = new URLSearchParams(names.filter((name) => route[name]).map((name) => [name, route[name]])).toString();
  return `#/${route.page}${query && `?${query}`}`;
}

/** Which view an element shows. It is kept in the page's hash, or in memory. */
export class Router extends EventTarget {
  route = parseRoute("");
  #inHash = false;

  /** @param {AbortSignal} signal */
  followHash(signal) {
    this.#inHash = true;
    signal.addEventListener("abort", () => (this.#inHash = false));
    addEventListener("hashchange", () => this.#show(parseRoute(location.hash)), { signal });
    this.#show(parseRoute(location.hash));
  }

  /**
   * @param {Partial<Route>} change
   * @param {{ replace?: boolean }} [options] `replace` makes no entry in the history.
   */
  go(change, { replace } = {}) {
    const route = { ...this.route, ...change };
    const hash = formatRoute(route);
    if (this.#inHash && hash !== location.hash) {
      history[replace ? "replaceState" : "pushState"](history.state, "", location.pathname + location.search + hash);
    }
    this.#show(route);
  }

  /**
   * The attributes of a link to another view.
   * @param {Partial<Route>} change
   * @param {() => void} [follow]
   * @returns {Props}
   */
  link(change, follow = () => this.go(change)) {
    return {
      href: formatRoute({ ...this.route, ...change }),
      onclick: (event) => {
        if (this.#inHash && (event.ctrlKey || event.metaKey || event.shiftKey)) return;
        event.preventDefault();
        follow();
      },
    };
  }

  /** @param {Route} route */
  #show(route) {
    if (formatRoute(route) === formatRoute(this.route)) return;
    this.route = route;
    this.dispatchEvent(new Event("change"));
  }
}
