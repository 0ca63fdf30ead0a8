import { ApiError } from "./client.js";

/** @import { Connection } from "./connection.js" */
/** @import { Task } from "./types.js" */

/**
 * The locale to read and write files in, where the token does not give one: the page's.
 * @param {Connection} connection
 */
export const fileLocale = ({ user, locale }) => (user?.locale ? undefined : locale.tag);

/** Launches tasks so that trying again after a lost answer cannot launch a second one. */
export class Launcher {
  #connection;
  #unanswered = { body: "", key: "" };

  /** @param {Connection} connection */
  constructor(connection) {
    this.#connection = connection;
  }

  /**
   * @param {object} launch
   * @returns {Promise<Task>}
   */
  async launch(launch) {
    return this.#connection.changed(await this.post("tasks", launch));
  }

  /**
   * Makes any request that takes an idempotency key.
   * @param {string} path
   * @param {object} [json]
   */
  async post(path, json) {
    const body = JSON.stringify([path, json]);
    // randomUUID is missing from pages served over plain HTTP.
    if (body !== this.#unanswered.body) this.#unanswered = { body, key: crypto.getRandomValues(new Uint32Array(4)).join("-") };
    const headers = { "Idempotency-Key": this.#unanswered.key };
    try {
      const answer = await this.#connection.client.json(path, { method: "POST", json, headers });
      this.#unanswered = { body: "", key: "" };
      return answer;
    } catch (error) {
      if (error instanceof ApiError && error.status >= 400 && error.status < 500) this.#unanswered = { body: "", key: "" };
      throw error;
    }
  }
}
