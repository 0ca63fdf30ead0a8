import { ApiError } from "../api/client.js";
import { h } from "./dom.js";
import { noOverlay } from "./router.js";
import { banner, button } from "./widgets.js";

/** @import { Connection } from "../api/connection.js" */
/** @import { Child } from "./dom.js" */
/** @import { Router } from "./router.js" */

/**
 * @typedef {object} Host The element that a view is drawn in.
 * @property {Router} router
 * @property {() => void} update Draws it again soon.
 * @property {(selector: string) => void} focus Moves the focus, once it is drawn.
 * @property {(type: string, detail: unknown) => boolean} emit False where the page prevented the default.
 */

/** What every view is given. It lasts for as long as one user is signed in. */
export class Context {
  /**
   * @param {Host} host
   * @param {Connection} connection
   * @param {AbortSignal} signal
   */
  constructor({ router, update, focus, emit }, connection, signal) {
    this.router = router;
    this.update = update;
    this.focus = focus;
    this.emit = emit;
    this.connection = connection;
    this.client = connection.client;
    this.locale = connection.locale;
    this.t = connection.locale.t;
    this.signal = signal;
  }

  /**
   * @param {"state" | "refresh" | "task" | "ended" | "removed" | "route"} type
   * @param {(detail: any) => unknown} listener
   */
  on(type, listener) {
    const [source, name] = type === "route" ? [this.router, "change"] : [this.connection, type];
    source.addEventListener(name, (event) => listener(/** @type {CustomEvent} */ (event).detail), { signal: this.signal });
  }

  /**
   * Opens a task's panel, unless the host page would rather show it itself.
   * @param {string} id
   */
  openTask(id, section = "") {
    const stays = this.emit("task-open", { id });
    this.router.go({ ...noOverlay, ...(stays && { task: id, section }) });
  }

  /** @param {string} id */
  taskLink(id, section = "") {
    return this.router.link({ ...noOverlay, task: id, section }, () => this.openTask(id, section));
  }

  /**
   * Tells the user why a request failed.
   * @param {unknown} error
   * @param {() => unknown} [retry]
   * @returns {Child}
   */
  problem(error, retry) {
    if (!error) return undefined;
    const { t } = this;
    const failure = error instanceof ApiError ? error : new ApiError(0);
    const fallback = failure.status ? t("error.status", { status: String(failure.status) }) : t("error.unreachable");
    return banner(
      "danger",
      h("p", {}, failure.message || fallback),
      failure.otherTaskId && h("p", {}, h("a", this.taskLink(failure.otherTaskId), t("error.otherTask"))),
      retry && h("div", {}, button(t("action.tryAgain"), retry)),
    );
  }
}
