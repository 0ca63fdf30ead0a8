import { h } from "./core/dom.js";
import { button, placeholder, skeleton } from "./core/widgets.js";

/** @import { Connection } from "./api/connection.js" */
/** @import { Child } from "./core/dom.js" */

/**
 * Why there is nothing to show: the center has yet to answer, cannot be
 * reached, or knows no user.
 * @param {Connection} connection
 * @param {Child} [signIn] A way to sign in, where the page has one.
 */
export function anonymousState(connection, signIn) {
  const { t } = connection.locale;
  const again = button(t("action.tryAgain"), () => connection.reconnect());
  if (connection.offline) return h("div", { role: "status" }, placeholder("offline", t("offline.title"), t("offline.hint"), again));
  if (!connection.session) return skeleton(t("state.loading"));
  return placeholder("lock", t("signedOut.title"), t(signIn ? "signedOut.hint" : "signedOut.elsewhere"), signIn || again);
}
