import { ApiError } from "../api/client.js";
import { skeleton } from "./widgets.js";

/** @import { Page } from "../api/types.js" */
/** @import { Context } from "./context.js" */
/** @import { Child } from "./dom.js" */

/**
 * Whether a request failed only because the center, or the way to it, was down.
 * @param {ApiError | undefined} error
 */
export const isOutage = (error) => error !== undefined && [0, 502, 503, 504].includes(error.status);

/**
 * The outcome of a request, and whether one is under way. Only the newest
 * request counts.
 * @template Value
 */
export class Remote {
  /** @type {Value | undefined} It stays while the next one loads, and if that fails. */
  value;
  /** @type {ApiError | undefined} */
  error;
  loading = false;
  #ui;
  #turn = 0;
  #again = () => {};

  /** @param {Context} ui */
  constructor(ui) {
    this.#ui = ui;
  }

  /**
   * @param {() => Promise<Value>} request
   * @returns {Promise<boolean>} Whether it succeeded and is still the newest.
   */
  async load(request) {
    const turn = ++this.#turn;
    this.#again = () => this.load(request);
    this.loading = true;
    this.#ui.update();
    try {
      const value = await request();
      if (turn !== this.#turn) return false;
      [this.value, this.error] = [value, undefined];
      return true;
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      if (turn === this.#turn) this.error = error;
      return false;
    } finally {
      if (turn === this.#turn) this.loading = false;
      this.#ui.update();
    }
  }

  /** Repeats a request that failed in an outage. */
  recover() {
    if (isOutage(this.error) && !this.loading) this.#again();
  }

  clear() {
    this.#turn++;
    [this.value, this.error, this.loading] = [undefined, undefined, false];
    this.#ui.update();
  }

  /**
   * The value, or else why there is none yet.
   * @param {(value: Value) => Child} view
   */
  view(view) {
    if (this.value !== undefined) return view(this.value);
    const mayPass = !this.error?.status || this.error.status >= 429;
    return this.#ui.problem(this.error, mayPass ? this.#again : undefined) ?? skeleton(this.#ui.t("state.loading"));
  }
}

/**
 * Reads all of a list that only grows at its end. Each later call starts from
 * the last page.
 * @template Item
 * @param {Context} ui
 * @param {string} path
 * @returns {() => Promise<Item[]>}
 */
export function growingList(ui, path) {
  /** @type {{ items: Item[], cursor?: string }} */
  let whole = { items: [] };
  return async () => {
    for (let from = whole; ; whole = from) {
      /** @type {Page<Item>} */
      const page = await ui.client.json(path, { query: { cursor: from.cursor } });
      const items = [...from.items, ...page.items];
      if (!page.next_cursor) return items;
      from = { items, cursor: page.next_cursor };
    }
  };
}
