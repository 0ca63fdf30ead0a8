import { Locale } from "../core/locale.js";
import { every, throttle } from "../core/timing.js";
import { isActive, tabOf } from "../tasks/states.js";
import { ApiError, Client, apiPath } from "./client.js";
import { followEvents } from "./stream.js";
import { storeUnfinished, storedUnfinished } from "./unfinished.js";

/** @import { Credentials } from "./client.js" */
/** @import { Session, Summary, Task, User } from "./types.js" */
/** @import { Unfinished } from "./unfinished.js" */

const POLL_INTERVAL = 10_000;
const REMEMBERED_TASKS = 1000;
const AWAITED_TASKS = 50;

/** @type {Set<Connection>} */
const held = new Set();

/**
 * What the elements of a page know of one center, in one language. Its events:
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
  /** @type {{ credentials: Credentials, shownUser: string }} What a center's connections in all languages share. */
  #shared;
  #holders = 0;
  #streaming = false;
  #run = new AbortController();
  /** Tells the browser's other windows, and this page's other connections, that the user has changed. */
  #channel;
  /** @type {Map<string, Task>} */
  #tasks = new Map();
  /** @type {Set<string>} Tasks that may have changed before the stream opened. */
  #unsure = new Set();
  /** @type {Unfinished} Tasks that were active before a sign-out or a change of language. */
  #awaited;
  /** @type {Set<string>} Those of them that ended meanwhile. */
  #missed = new Set();

  /**
   * The page's connection to a center, held until the signal is aborted.
   * @param {URL} base
   * @param {string} language Empty for the user's own.
   * @param {AbortSignal} signal
   */
  static hold(base, language, signal) {
    const siblings = Connection.#heldFor(base);
    const connection = siblings.find((one) => one.#language === language) ?? new Connection(base, language, siblings[0]);
    held.add(connection);
    connection.#holders++;
    signal.addEventListener("abort", () => {
      if (--connection.#holders > 0) return;
      connection.#run.abort();
      connection.#channel.close();
      connection.client.closed = true;
      held.delete(connection);
    });
    return connection;
  }

  /** @param {URL} base */
  static #heldFor(base) {
    return [...held].filter((connection) => connection.#base.href === base.href);
  }

  /**
   * @param {URL} base
   * @param {string} language
   * @param {Connection} [sibling] A connection to the same center in another language.
   */
  constructor(base, language, sibling) {
    super();
    this.#base = base;
    this.#language = language;
    this.#shared = sibling ? sibling.#shared : { credentials: {}, shownUser: "" };
    this.#awaited = sibling ? sibling.#unfinished() : storedUnfinished(base);
    this.client = this.#newClient(undefined);
    this.locale = new Locale([language, ...navigator.languages]);
    this.#channel = new BroadcastChannel(`taskcenter ${base}`);
    this.#channel.onmessage = ({ data: user }) => {
      if (user !== identity(this.user) || (user && !this.#streaming)) this.reconnect();
    };
    this.#run.abort();
  }

  get user() {
    return this.session?.user ?? undefined;
  }

  /** Whether the host page has given a token or a fetch. */
  get hasCredentials() {
    const { token, fetch } = this.#shared.credentials;
    return Boolean(token || fetch);
  }

  /**
   * Takes an element's credentials, and connects unless it has already.
   * @param {Credentials} given
   */
  use({ token, fetch }) {
    const { credentials } = this.#shared;
    const isFirst = (token || fetch) && !this.hasCredentials;
    credentials.token = token ?? credentials.token;
    credentials.fetch = fetch ?? credentials.fetch;
    for (const connection of Connection.#heldFor(this.#base)) {
      if (isFirst || connection.#run.signal.aborted) connection.reconnect();
    }
  }

  reconnect() {
    // The cookie does not cross origins, so a host's credentials are waited for.
    if (!this.hasCredentials && this.#base.origin !== location.origin) return;
    this.#run.abort();
    this.#run = new AbortController();
    this.#streaming = false;
    this.#connect(this.#run.signal);
  }

  /** Reconnects for a host page that knows of a change of user, which then needs no notice. */
  expectUserChange() {
    this.#shared.shownUser = "";
    this.reconnect();
  }

  /** True once, for the first to ask, after another user has taken the place of the one that the page showed. */
  takeUserChange() {
    const before = this.#shared.shownUser;
    this.#shared.shownUser = identity(this.user);
    return before !== "" && before !== this.#shared.shownUser;
  }

  async signOut() {
    this.#run.abort();
    try {
      const response = await this.client.send("session", { method: "DELETE" });
      const providerSignOut = response.headers.get("Location");
      if (providerSignOut) location.assign(providerSignOut);
    } finally {
      this.reconnect();
    }
  }

  /**
   * Whether a task's end is worth a notice. One that came while the user was away always is.
   * @param {string} id
   */
  needsNotice(id) {
    return this.#missed.has(id) || !this.acknowledged.has(id);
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
    if (isActive(task)) {
      this.acknowledged.delete(task.id);
      this.#missed.delete(task.id);
      return task;
    }
    // A tree of tasks ends once, with its top.
    if (task.parent_id) return task;
    const awaited = this.#awaited.ids.delete(task.id);
    if (awaited && !known) this.#missed.add(task.id);
    if (known ? isActive(known) : (isNews || awaited) && !task.expired && !task.dismissed) this.#emit("ended", task);
    return task;
  }

  /**
   * Takes note of a task that was pushed, launched or commanded.
   * @param {Task} task
   */
  changed(task) {
    const known = this.#tasks.get(task.id);
    const newest = this.observe(task, true);
    // A task keeps its version when it is followed up, and when its children change.
    const relatives = (/** @type {Task} */ { followers, children }) => JSON.stringify([followers, children]);
    if (!known || relatives(known) !== relatives(newest) || tabOf(known) !== tabOf(newest)) this.#refresh();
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
    await this.#read(gone.map(({ id }) => id));
  }

  /** @param {Iterable<string>} ids */
  #read(ids) {
    return Promise.allSettled([...ids].map(async (id) => this.observe(await this.client.json(apiPath("tasks", id)))));
  }

  /** @param {string} id */
  removed(id) {
    this.#tasks.delete(id);
    this.#awaited.ids.delete(id);
    this.#emit("removed", id);
    this.#refresh();
  }

  /** @param {AbortSignal} signal */
  async #connect(signal) {
    let following = false;
    const check = async () => {
      const { client } = this;
      await this.#reach(signal, async () => this.#setSession(await client.json("session", { signal })));
      // The stream and the polling are the last user's.
      if (following && client !== this.client && !signal.aborted) return this.reconnect();
      if (signal.aborted || this.offline || following) return;
      following = true;
      this.#poll();
      this.#read(this.#awaited.ids);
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
      this.#read(this.#awaited.ids);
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
      this.summary = await this.client.json("tasks/summary", { query: { parent: "none" }, signal });
    });
  }

  /**
   * Makes a request, and learns from it whether the center can be reached.
   * @param {AbortSignal} signal
   * @param {() => Promise<void>} request
   */
  async #reach(signal, request) {
    if (signal.aborted) return;
    const offline = await request().then(() => false, (error) => !(error instanceof ApiError) || ![401, 409, 429].includes(error.status));
    if (signal.aborted) return;
    if (this.offline && !offline) this.#emit("refresh");
    this.offline = offline || !this.session;
    this.#emit("state");
  }

  /** @param {Session} session */
  #setSession(session) {
    if (identity(session.user) !== identity(this.user)) this.#changeUser(session.user);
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
   * Drops all that was the last user's, but for which of their tasks were active.
   * @param {User | null} user
   */
  #changeUser(user) {
    const unfinished = this.#unfinished();
    this.#awaited = !user || unfinished.user === identity(user) ? unfinished : { user: identity(user), ids: new Set() };
    storeUnfinished(this.#base, user ? undefined : unfinished);
    this.#tasks.clear();
    this.summary = undefined;
    this.client.closed = true;
    this.client = this.#newClient(user?.key);
    this.#channel.postMessage(identity(user));
  }

  /** @returns {Unfinished} */
  #unfinished() {
    const active = [...this.#tasks.values()].filter((task) => isActive(task) && !task.parent_id && task.created_by.id === this.user?.id);
    const ids = [...this.#awaited.ids, ...active.map(({ id }) => id)];
    return { user: this.#awaited.user, ids: new Set(ids.slice(-AWAITED_TASKS)) };
  }

  /** @param {string | undefined} userKey */
  #newClient(userKey) {
    return new Client(this.#base, this.#shared.credentials, userKey, (reason) => {
      if (reason === "user_changed") this.reconnect();
      else this.#setSession({ sign_in: this.session?.sign_in ?? null, user: null });
    });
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

// A host's token() may have failed only because its network was not quite back.
addEventListener("online", () => held.forEach((connection) => connection.user || connection.reconnect()));
