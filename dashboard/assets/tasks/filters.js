import { h } from "../core/dom.js";
import { icon } from "../core/icons.js";
import { button, field, select } from "../core/widgets.js";
import { kinds } from "./parts.js";

/** @import { Context } from "../core/context.js" */
/** @import { Route } from "../core/router.js" */

export const noFilters = { q: "", kind: "", service: "", from: "", to: "", scope: "" };
const names = /** @type {(keyof typeof noFilters)[]} */ (Object.keys(noFilters));

/** @param {Route} route */
export const filtersOf = (route) => Object.fromEntries(names.filter((name) => route[name]).map((name) => [name, route[name]]));

/**
 * The filters as the API takes them. Days are the browser's, like the times that are shown.
 * @param {Route} route
 */
export function filterQuery(route) {
  /** @type {(day: string, later: number) => string | undefined} */
  const midnight = (day, later) => {
    const date = new Date(`${day}T00:00`);
    date.setDate(date.getDate() + later);
    return date.toJSON() ?? undefined;
  };
  return { ...filtersOf(route), from: midnight(route.from, 0), to: midnight(route.to, 1) };
}

/** The search box and the filters, which live in the route. */
export class Filters {
  #ui;
  #open;
  /** @type {string | undefined} What has been typed, until it is searched for. */
  #typed;
  #timer = 0;

  /** @param {Context} ui */
  constructor(ui) {
    this.#ui = ui;
    this.#open = this.#count() > 0;
  }

  /** @param {string[]} services */
  view(services) {
    const { t, router, connection, update } = this.#ui;
    const { route } = router;
    const count = this.#count();
    const shared = route.scope === "shared";
    /** @param {keyof typeof noFilters} name */
    const setter = (name) => (/** @type {string} */ value) => router.go({ [name]: value, cursor: "" }, { replace: true });
    /** @param {"from" | "to"} name */
    const date = (name) => h("input", { type: "date", name, max: "9999-12-31", value: route[name], oninput: (event) => setter(name)(event.target.value) });
    /** @type {(name: keyof typeof noFilters, choices: [string, string][]) => import("../core/dom.js").Child} */
    const choice = (name, choices) => field(t(`filter.${name}`), select(route[name], [["", t("filter.all")], ...choices], setter(name), { name }));
    const toggle = () => {
      this.#open = !this.#open;
      update();
    };
    const search = { type: "search", name: "q", maxlength: 200, "aria-label": t("filter.q"), placeholder: t("filter.q") };
    const allServices = [...new Set([...services, route.service])].filter(Boolean);
    return h(
      "div.filters",
      { role: "search" },
      h("div.search", {}, icon("search"), h("input", { ...search, value: this.#typed ?? route.q, oninput: (event) => this.#type(event.target.value) })),
      h(
        "button.button",
        { type: "button", "aria-label": t("filter.shared"), "aria-pressed": String(shared), onclick: () => setter("scope")(shared ? "" : "shared") },
        icon("user"),
        h("span.wording", {}, t("filter.shared")),
      ),
      h(
        "button.button",
        { type: "button", "aria-label": t("filter.title"), "aria-expanded": this.#open, onclick: toggle },
        icon("filter"),
        h("span.wording", {}, t("filter.title")),
        count > 0 && h("span.count.info", {}, String(count)),
      ),
      this.#open &&
        h(
          "div.fields",
          {},
          choice("kind", kinds.map((kind) => [kind, t(`kind.${kind}`)])),
          (allServices.length > 1 || route.service) && choice("service", allServices.map((service) => [service, service])),
          connection.user?.admin && !shared && choice("scope", [["own", t("filter.own")]]),
          h("div.days", {}, field(t("filter.from"), date("from")), field(t("filter.to"), date("to"))),
          count > 0 && h("div", {}, this.clearButton()),
        ),
    );
  }

  clearButton() {
    const { t, router, focus } = this.#ui;
    return button(t("filter.clear"), () => {
      router.go({ ...noFilters, cursor: "" });
      focus("[name=q]");
    });
  }

  #count() {
    const { route } = this.#ui.router;
    return Object.keys(filtersOf({ ...route, q: "", scope: route.scope === "own" ? "own" : "" })).length;
  }

  /** @param {string} text */
  #type(text) {
    this.#typed = text;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      this.#typed = undefined;
      this.#ui.router.go({ q: text, cursor: "" }, { replace: true });
    }, 250);
  }
}
