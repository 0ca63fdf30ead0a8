import { Connection, identity } from "../api/connection.js";
import { languages } from "./catalogs.js";
import { Context } from "./context.js";
import { h, render } from "./dom.js";
import { icon } from "./icons.js";
import { Router, formatRoute, noOverlay, parseRoute } from "./router.js";
import { button } from "./widgets.js";

/** @import { Credentials } from "../api/client.js" */
/** @import { Child } from "./dom.js" */
/** @typedef {{ view(): Child }} View */

// The bundle is served at assets/<version>/.
const centerURL = new URL("../..", import.meta.url);

// A constructed sheet is shared by all elements, and needs no leave from a host's style-src.
const styles = new CSSStyleSheet();
styles.replaceSync(ELEMENT_STYLES);

/** The base of the custom elements: their settings, connection and drawing. */
export class CenterElement extends HTMLElement {
  static observedAttributes = ["base-url", "lang", "routing"];

  /** @protected */
  router = new Router();
  #root = this.attachShadow({ mode: "open" });
  /** @type {Credentials} */
  #credentials = {};
  /** @type {{ connection: Connection, life: AbortController, settings: string } | undefined} */
  #attached;
  /** @type {{ user: string, life: AbortController, view: View } | undefined} */
  #signedIn;
  /** Whom the element last showed. It outlasts a sign-out. */
  #lastUser = "";
  #toldSignedOut = false;
  #announcesUserChange = false;
  #languageWatcher = new MutationObserver(() => this.#attach());
  #drawing = false;
  #focusNext = "";

  constructor() {
    super();
    this.#root.adoptedStyleSheets = [styles];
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
    this.#attached?.connection.expectUserChange();
  }

  connectedCallback() {
    for (const element of this.#selfAndHosts()) this.#languageWatcher.observe(element.getRootNode(), { subtree: true, attributeFilter: ["lang"] });
    this.attributeChangedCallback();
  }

  disconnectedCallback() {
    this.#languageWatcher.disconnect();
    this.#detach();
    render(this.#root, undefined);
  }

  attributeChangedCallback() {
    // The wait lets a framework finish setting attributes and properties.
    queueMicrotask(() => this.#attach());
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
    return this.#selfAndHosts().map((element) => element.closest("[lang]")).find(Boolean)?.getAttribute("lang") ?? "";
  }

  /** This element, and the hosts of the shadow trees that it is in, from the inside out. */
  #selfAndHosts() {
    /** @type {Element[]} */
    const elements = [this];
    for (let root = this.getRootNode(); root instanceof ShadowRoot; root = root.host.getRootNode()) elements.push(root.host);
    return elements;
  }

  /** @protected */
  update = async () => {
    if (this.#drawing) return;
    this.#drawing = true;
    await Promise.resolve();
    this.#drawing = false;
    if (!this.#attached) return;
    const { connection } = this.#attached;
    const { tag, language, catalog } = connection.locale;
    if (!catalog.messages) {
      catalog.addEventListener("change", this.update, { once: true });
      return render(this.#root, catalog.failing && h("p", { lang: tag, role: "alert" }, languages[language].notLoaded));
    }
    const view = this.#signedIn?.view.view() ?? this.anonymousView(connection);
    render(this.#root, h("div.root", { lang: tag }, view, this.#announcesUserChange && this.#userChangeNotice(connection)));
    if (this.#focusNext) /** @type {HTMLElement | null} */ (this.#root.querySelector(this.#focusNext))?.focus();
    this.#focusNext = "";
  };

  /** @param {Connection} connection */
  #userChangeNotice({ locale: { t } }) {
    const close = () => {
      this.#announcesUserChange = false;
      this.update();
    };
    return h(
      "div.notices",
      { role: "alert", popover: "manual", mounted: (stack) => stack.showPopover() },
      h("div.notice.card.warning", {}, icon("user"), h("p.grow", {}, t("session.userChanged")), button(t("action.close"), close, { look: "quiet", icon: "close", bare: true })),
    );
  }

  #attach() {
    const base = new URL(this.getAttribute("base-url") || centerURL, document.baseURI);
    base.pathname = base.pathname.replace(/\/?$/, "/");
    const inHash = this.getAttribute("routing") === "hash";
    const settings = `${base} ${this.language()} ${inHash}`;
    if (!this.isConnected || settings === this.#attached?.settings) return;
    const life = new AbortController();
    // The old connection is let go only now, so that the new one takes over its credentials.
    const connection = Connection.hold(base, this.language(), life.signal);
    this.#detach();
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
    if (user && user === this.#signedIn?.user) return;
    this.#signedIn?.life.abort();
    this.#signedIn = undefined;
    if (!user) {
      this.#announcesUserChange = false;
      // On the center's own origin, a page that has no cookie may be about to give a token.
      const refused = connection.session && (this.#lastUser || connection.hasCredentials);
      if (!refused || this.#toldSignedOut) return;
      this.#toldSignedOut = true;
      this.#emit("task-signed-out", {});
      return;
    }
    // What one user had open must not carry on as another.
    if (this.#lastUser && this.#lastUser !== user) this.router.go({ ...noOverlay, cursor: "" }, { replace: true });
    this.#lastUser = user;
    this.#toldSignedOut = false;
    this.#announcesUserChange = connection.takeUserChange();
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
