import { Locale } from "../core/locale.js";
import { every, throttle } from "../core/timing.js";
import { isActive, tabOf } from "../tasks/states.js";
import { ApiError, Client, apiPath } from "./client.js";
import { followEvents } from "./stream.js";

/** @import { Fetch, TokenSource } from "./client.js" */
/** @import { Session, Summary, Task, User } from "./types.js" */

const POLL_INTERVAL = 10_000;
const REMEMBERED_TASKS = 1000;

/** @type {Map<string, Connection>} */
const shared = new Map();

/**
 * What the elements of a page know of one center. Its events:
 * - "state": the session, the summary or reachability changed;
 * - "refresh": lists may be out of date;
 * - "task", "ended": a task changed, or ended (the detail is the task);
 * - "removed": a task left the list (the detail is its id).
 */
export class Connection extends EventTarget {
  /** @type {Session | undefined} Undefined until the center first answers. */
  session;
  /** @type {Summary | undefined} */
  summary;
  offline = false;
  /** Tasks whose end the user has seen in a dialog, and needs no notice of. */
  acknowledged = new Set();

  #base;
  #language;
  #holders = 0;
  #streaming = false;
  #run = new AbortController();
  /** @type {Map<string, Task>} */
  #tasks = new Map();
  /** @type {Set<string>} Tasks that may have changed before the stream opened. */
  #unsure = new Set();

  /**
   * The page's connection to a center, held until the signal is aborted.
   * @param {URL} base
   * @param {string} language Empty for the user's own.
   * @param {AbortSignal} signal
   */
  static hold(base, language, signal) {
    const key = `${base} ${language}`;
    const connection = shared.get(key) ?? new Connection(base, language);
    shared.set(key, connection);
    connection.#holders++;
    signal.addEventListener("abort", () => {
      if (--connection.#holders > 0) return;
      connection.#run.abort();
      shared.delete(key);
    });
    return connection;
  }

  /**
   * @param {URL} base
   * @param {string} language
   */
  constructor(base, language) {
    super();
    this.#base = base;
    this.#language = language;
    this.client = new Client(base, () => this.#setSession({ sign_in: this.session?.sign_in ?? null, user: null }));
    this.locale = new Locale([language, ...navigator.languages]);
    this.#run.abort();
  }

  get user() {
    return this.session?.user ?? undefined;
  }

  /**
   * Takes an element's credentials, and connects unless it has already.
   * @param {{ token?: TokenSource, fetch?: Fetch }} credentials
   */
  use({ token, fetch }) {
    const { client } = this;
    const isFirst = (token || fetch) && !client.token && !client.fetch;
    client.token = token ?? client.token;
    client.fetch = fetch ?? client.fetch;
    // The cookie does not cross origins, so a host's credentials are waited for.
    const usable = client.token || client.fetch || this.#base.origin === location.origin;
    if (usable && (isFirst || this.#run.signal.aborted)) this.reconnect();
  }

  reconnect() {
    this.#run.abort();
    this.#run = new AbortController();
    this.#streaming = false;
    this.#connect(this.#run.signal);
  }

  async signOut() {
    this.#run.abort();
    try {
      await this.client.json("session", { method: "DELETE" });
    } finally {
      this.reconnect();
    }
  }

  /**
   * The newest known copy of a task.
   * @param {Task} task
   */
  latest(task) {
    const known = this.#tasks.get(task.id);
    return known && known.version >= task.version ? known : task;
  }

  /**
   * Takes note of a task that was read.
   * @param {Task} task
   * @param {boolean} [isNews] The task has only now come to this state.
   */
  observe(task, isNews = false) {
    const known = this.#tasks.get(task.id);
    if (known && known.version > task.version) return known;
    this.#tasks.delete(task.id);
    this.#tasks.set(task.id, task);
    if (this.#tasks.size > REMEMBERED_TASKS) this.#tasks.delete(this.#tasks.keys().next().value ?? "");
    if (known ? known.version < task.version : isNews) this.#emit("task", task);
    if (isActive(task)) this.acknowledged.delete(task.id);
    else if (known ? isActive(known) : isNews && !task.expired && !task.dismissed) this.#emit("ended", task);
    return task;
  }

  /**
   * Takes note of a task that was pushed, launched or commanded.
   * @param {Task} task
   */
  changed(task) {
    const known = this.#tasks.get(task.id);
    const newest = this.observe(task, true);
    if (!known || tabOf(known) !== tabOf(newest)) this.#refresh();
    return newest;
  }

  /**
   * Learns how the tasks that left a list of active ones have ended, where the
   * stream has not told.
   * @param {Task[]} before
   * @param {Task[]} after
   */
  async settle(before, after) {
    const untold = before.filter(({ id }) => this.#tasks.has(id) && (!this.#streaming || this.#unsure.has(id)));
    const gone = untold.filter((task) => isActive(this.latest(task)) && !after.some(({ id }) => id === task.id));
    await Promise.allSettled(gone.map(async ({ id }) => this.observe(await this.client.json(apiPath("tasks", id)))));
  }

  /** @param {string} id */
  removed(id) {
    this.#tasks.delete(id);
    this.#emit("removed", id);
    this.#refresh();
  }

  /** @param {AbortSignal} signal */
  async #connect(signal) {
    let following = false;
    const check = async () => {
      await this.#reach(signal, async () => this.#setSession(await this.client.json("session", { signal })));
      if (signal.aborted || this.offline || following) return;
      following = true;
      this.#poll();
      followEvents(this.client, signal, (name, data) => this.#receive(name, data), async () => {
        this.#streaming = false;
        await check();
      });
    };
    every(POLL_INTERVAL, signal, () => (following ? (!this.#streaming || this.offline) && this.#poll() : check()));
    await check();
  }

  /**
   * @param {string} name
   * @param {any} data
   */
  #receive(name, data) {
    if (name === "task") this.changed(data);
    if (name === "removed") this.removed(data.id);
    if (name === "reset") {
      this.#streaming = true;
      this.#unsure = new Set(this.#tasks.keys());
      this.#refresh();
    }
  }

  #refresh = throttle(300, async () => {
    if (!this.#run.signal.aborted) this.#emit("refresh");
    await this.#readSummary();
  });

  /** Without the stream, lists are read only while something runs or has changed. */
  async #poll() {
    const before = this.summary;
    await this.#readSummary();
    if (this.offline || !before || !this.summary) return;
    if (this.summary.active > 0 || JSON.stringify(this.summary) !== JSON.stringify(before)) this.#emit("refresh");
  }

  #readSummary() {
    const { signal } = this.#run;
    return this.#reach(signal, async () => {
      this.summary = await this.client.json("tasks/summary", { signal });
    });
  }

  /**
   * Makes a request, and learns from it whether the center can be reached.
   * @param {AbortSignal} signal
   * @param {() => Promise<void>} request
   */
  async #reach(signal, request) {
    if (signal.aborted) return;
    const offline = await request().then(() => false, (error) => !(error instanceof ApiError) || ![401, 429].includes(error.status));
    if (signal.aborted) return;
    if (this.offline && !offline) this.#emit("refresh");
    this.offline = offline || !this.session;
    this.#emit("state");
  }

  /** @param {Session} session */
  #setSession(session) {
    if (identity(session.user) !== identity(this.user)) {
      this.#tasks.clear();
      this.summary = undefined;
    }
    this.session = session;
    if (session.user) {
      this.locale = new Locale([this.#language, session.user.locale, ...navigator.languages]);
      // The owner's own texts may be in a language that the UI does not speak.
      this.client.language = this.#language || !session.user.locale ? this.locale.tag : "";
    } else {
      this.offline = false;
      this.#run.abort();
    }
    this.#emit("state");
  }

  /**
   * @param {string} type
   * @param {unknown} [detail]
   */
  #emit(type, detail) {
    this.dispatchEvent(new CustomEvent(type, { detail }));
  }
}

/** @param {User | null | undefined} user */
export const identity = (user) => (user ? JSON.stringify([user.tenant, user.company, user.id]) : "");
