import { Connection, identity } from "../api/connection.js";
import { Context } from "./context.js";
import { h, render } from "./dom.js";
import { Router, formatRoute, parseRoute } from "./router.js";

/** @import { Fetch, TokenSource } from "../api/client.js" */
/** @import { Child } from "./dom.js" */
/** @typedef {{ view(): Child }} View */

// A constructed sheet is shared by all elements, and needs no leave from a
// host's style-src.
const sheet = new CSSStyleSheet();
const styled = Promise.all(
  ["base", "controls", "tasks", "launch", "shell"].map(async (name) => {
    const response = await fetch(new URL(`../styles/${name}.css`, import.meta.url));
    return response.text();
  }),
).then((parts) => sheet.replaceSync(parts.join("\n")));

/** The base of the custom elements: their settings, connection and drawing. */
export class CenterElement extends HTMLElement {
  static observedAttributes = ["base-url", "lang", "routing"];

  /** @protected */
  router = new Router();
  #root = this.attachShadow({ mode: "open" });
  /** @type {{ token?: TokenSource, fetch?: Fetch }} */
  #credentials = {};
  /** @type {{ connection: Connection, life: AbortController, settings: string } | undefined} */
  #attached;
  /** @type {{ user: string, life: AbortController, view: View } | undefined} */
  #signedIn;
  #drawing = false;
  #focusNext = "";

  constructor() {
    super();
    this.#root.adoptedStyleSheets = [sheet];
    this.router.addEventListener("change", () => {
      this.#emit("task-navigate", { route: this.route });
      this.update();
    });
    // A property that was set before the script loaded hides its setter.
    for (const name of ["token", "fetch", "route"]) {
      if (!Object.hasOwn(this, name)) continue;
      const value = Reflect.get(this, name);
      Reflect.deleteProperty(this, name);
      Reflect.set(this, name, value);
    }
  }

  get token() {
    return this.#credentials.token;
  }

  set token(token) {
    if (token && typeof token !== "function") throw new TypeError("token must be a function that returns the token");
    this.#credentials.token = token;
    this.#attached?.connection.use(this.#credentials);
  }

  get fetch() {
    return this.#credentials.fetch;
  }

  set fetch(fetch) {
    this.#credentials.fetch = fetch;
    this.#attached?.connection.use(this.#credentials);
  }

  get route() {
    return formatRoute(this.router.route);
  }

  set route(route) {
    this.router.go(parseRoute(route ?? ""), { replace: true });
  }

  /** Asks the center afresh who is signed in. */
  reconnect() {
    this.#attached?.connection.reconnect();
  }

  connectedCallback() {
    // The wait lets a framework finish setting attributes and properties.
    queueMicrotask(() => this.#attach());
  }

  disconnectedCallback() {
    this.#detach();
    render(this.#root, undefined);
  }

  attributeChangedCallback() {
    this.connectedCallback();
    this.update();
  }

  /**
   * What a signed-in user sees.
   * @protected
   * @param {Context} _ui
   * @returns {View}
   */
  createView(_ui) {
    return { view: () => undefined };
  }

  /**
   * What is shown while connecting, and to someone who is signed out.
   * @protected
   * @param {Connection} _connection
   * @returns {Child}
   */
  anonymousView(_connection) {
    return undefined;
  }

  /**
   * Empty for the user's own.
   * @protected
   */
  language() {
    /** @type {(element: Element) => string} */
    const inherited = (element) => {
      const root = element.getRootNode();
      return element.closest("[lang]")?.getAttribute("lang") ?? (root instanceof ShadowRoot ? inherited(root.host) : "");
    };
    return inherited(this);
  }

  /** @protected */
  update = async () => {
    if (this.#drawing) return;
    this.#drawing = true;
    await styled;
    this.#drawing = false;
    if (!this.#attached) return;
    const { connection } = this.#attached;
    render(this.#root, h("div.root", { lang: connection.locale.tag }, this.#signedIn?.view.view() ?? this.anonymousView(connection)));
    if (this.#focusNext) /** @type {HTMLElement | null} */ (this.#root.querySelector(this.#focusNext))?.focus();
    this.#focusNext = "";
  };

  #attach() {
    const base = new URL(this.getAttribute("base-url") || new URL("../../..", import.meta.url), document.baseURI);
    base.pathname = base.pathname.replace(/\/?$/, "/");
    const inHash = this.getAttribute("routing") === "hash";
    const settings = `${base} ${this.language()} ${inHash}`;
    if (!this.isConnected || settings === this.#attached?.settings) return;
    this.#detach();
    const life = new AbortController();
    const connection = Connection.hold(base, this.language(), life.signal);
    this.#attached = { connection, life, settings };
    if (inHash) this.router.followHash(life.signal);
    connection.addEventListener("state", () => this.#followUser(connection), { signal: life.signal });
    connection.use(this.#credentials);
    this.#followUser(connection);
  }

  #detach() {
    this.#attached?.life.abort();
    this.#signedIn?.life.abort();
    this.#attached = this.#signedIn = undefined;
  }

  /** @param {Connection} connection */
  #followUser(connection) {
    this.update();
    const user = identity(connection.user);
    if (user === (this.#signedIn?.user ?? "")) return;
    this.#signedIn?.life.abort();
    this.#signedIn = undefined;
    if (!user) {
      this.#emit("task-signed-out", {});
      return;
    }
    /** @param {string} selector */
    const focus = (selector) => {
      this.#focusNext = selector;
      this.update();
    };
    const life = new AbortController();
    const ui = new Context({ router: this.router, update: this.update, focus, emit: this.#emit }, connection, life.signal);
    ui.on("task", this.update);
    this.#signedIn = { user, life, view: this.createView(ui) };
  }

  /** @type {(type: string, detail: unknown) => boolean} */
  #emit = (type, detail) => this.dispatchEvent(new CustomEvent(type, { detail, bubbles: true, composed: true, cancelable: true }));
}
