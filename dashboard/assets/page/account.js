import { h } from "../core/dom.js";
import { icon } from "../core/icons.js";
import { Remote } from "../core/remote.js";
import { button, dropdown, field } from "../core/widgets.js";
import { dotted } from "../tasks/wording.js";

/** @import { Context } from "../core/context.js" */
/** @import { Preferences } from "./preferences.js" */

/** Who is signed in, their preferences, and the way out. */
export class AccountMenu {
  #ui;
  #preferences;
  #signOut;

  /**
   * @param {Context} ui
   * @param {Preferences} preferences
   */
  constructor(ui, preferences) {
    this.#ui = ui;
    this.#preferences = preferences;
    this.#signOut = new Remote(ui);
  }

  view() {
    const { t, locale, connection } = this.#ui;
    const { user } = connection;
    if (!user) return undefined;
    const name = user.name || user.id;
    return dropdown(
      "account",
      t("account.label", { name }),
      [icon("user"), h("span.clip.user-name", {}, name)],
      h(
        "div.stack.padded",
        {},
        h("div", {}, h("p.clip", {}, h("strong", {}, name)), h("p.clip.small.muted", {}, dotted(user.tenant, user.company))),
        h(
          "div.stack.tight",
          {},
          field(t("account.language"), this.#preferences.languageSelect(locale)),
          field(t("account.theme"), this.#preferences.themeSelect(locale)),
        ),
        button(t("account.signOut"), () => this.#signOut.load(() => connection.signOut()), { busy: this.#signOut.loading }),
        this.#ui.problem(this.#signOut.error),
      ),
    );
  }
}
