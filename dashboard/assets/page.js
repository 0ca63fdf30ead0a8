// The stand-alone page: a header around the Task Center and the operators' view.

import { anonymousState } from "./anonymous.js";
import { h } from "./core/dom.js";
import { CenterElement } from "./core/element.js";
import { formatRoute, noOverlay } from "./core/router.js";
import { banner, skeleton } from "./core/widgets.js";
import { Overlays } from "./overlays.js";
import { AccountMenu } from "./page/account.js";
import { Preferences } from "./page/preferences.js";
import { TaskList } from "./tasks/list.js";
import { Tray } from "./tasks/tray.js";

/** @import { Connection } from "./api/connection.js" */
/** @import { Context } from "./core/context.js" */
/** @import { Child } from "./core/dom.js" */
/** @import { Locale } from "./core/locale.js" */
/** @import { Operations } from "./page/operations.js" */

const signInErrors = /** @type {const} */ (["expired", "denied", "provider_unavailable", "several_values", "invalid_token"]);

class TaskPage extends CenterElement {
  #preferences = new Preferences(this);

  /** @override */
  language() {
    return this.lang;
  }

  /** @override @param {Context} ui */
  createView(ui) {
    const { t, router, connection } = ui;
    const overlays = new Overlays(ui);
    const list = new TaskList(ui, overlays);
    const tray = new Tray(ui, overlays.actions);
    const account = new AccountMenu(ui, this.#preferences);
    const isOperator = Boolean(connection.user?.operator);
    /** @type {Operations | undefined} */
    let operations;
    /** @type {(page: string, label: string, current: boolean) => Child} */
    const link = (page, label, current) => h("a", { ...router.link({ ...noOverlay, page, cursor: "" }), "aria-current": current ? "page" : undefined }, label);
    return {
      view: () => {
        const operating = isOperator && router.route.page === "operations";
        if (operating && overlays.views) operations ??= new overlays.views.Operations(ui);
        const heading = t(operating ? "ops.title" : "tray.title");
        const nav = isOperator && h("nav.tabs", { "aria-label": t("page.nav") }, link("", t("tray.title"), !operating), link("operations", t("ops.title"), operating));
        const tools = [tray.view(link("running", t("tray.all"), false)), account.view()];
        const main = operating ? (operations?.view() ?? skeleton(t("state.loading"))) : list.view(heading);
        return [frame(ui.locale, heading, nav, tools, main), overlays.view()];
      },
    };
  }

  /** @override @param {Connection} connection */
  anonymousView(connection) {
    const { locale, client, session } = connection;
    const { t } = locale;
    const { route } = this.router;
    const error = signInErrors.find((code) => code === route.sign_in_error);
    const returnTo = encodeURIComponent(formatRoute({ ...route, sign_in_error: "" }));
    const signIn = session?.sign_in && h("a.button.primary", { href: client.url(`${session.sign_in}?return_to=${returnTo}`) }, t("signIn.action"));
    const main = h(
      "div.stack",
      { class: (session || connection.offline) && "gate" },
      h("h1.unseen", {}, t("page.title")),
      error && banner("danger", t(`signIn.${error}`)),
      h("div.card", {}, anonymousState(connection, signIn)),
    );
    return frame(locale, "", undefined, session && this.#preferences.languageSelect(locale), main);
  }
}

/**
 * @param {Locale} locale
 * @param {string} heading
 * @param {Child} nav
 * @param {Child} tools
 * @param {Child} main
 */
function frame({ t, tag }, heading, nav, tools, main) {
  document.documentElement.lang = tag;
  document.title = [heading, t("page.title")].filter(Boolean).join(" · ");
  const brand = h("span.brand", {}, h("img", { src: new URL("icon.svg", import.meta.url).href, alt: "", width: 26, height: 26 }), h("span", {}, t("page.title")));
  return [h("header.bar", {}, h("div", {}, brand, nav, h("div.bar-tools", {}, tools))), h("main", {}, main)];
}

customElements.define("task-page", TaskPage);
