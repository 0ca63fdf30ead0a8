import { languages } from "../core/catalogs.js";
import { select } from "../core/widgets.js";

/** @import { Locale } from "../core/locale.js" */

/** The language and the theme: attributes of the page, remembered by the browser. */
export class Preferences {
  #page;
  #switching = false;

  /** @param {HTMLElement} page */
  constructor(page) {
    this.#page = page;
    queueMicrotask(() => {
      this.#apply("lang", storage()?.getItem("taskcenter.lang") ?? "");
      this.#apply("theme", storage()?.getItem("taskcenter.theme") ?? "auto");
    });
  }

  /** @param {Locale} locale */
  languageSelect({ t, language }) {
    /** @param {string} value */
    const choose = (value) => {
      this.#switching = true;
      this.#choose("lang", value);
    };
    /** @param {HTMLElement} control The page is built anew in the language, so the user is put back where they were. */
    const mounted = (control) => {
      if (!this.#switching) return;
      this.#switching = false;
      /** @type {HTMLElement | null} */ (control.closest("[popover]"))?.showPopover();
      control.focus();
    };
    return select(language, Object.entries(languages).map(([code, { name }]) => [code, name]), choose, { name: "language", "aria-label": t("account.language"), mounted });
  }

  /** @param {Locale} locale */
  themeSelect({ t }) {
    /** @type {[string, string][]} */
    const themes = [["auto", t("theme.auto")], ["light", t("theme.light")], ["dark", t("theme.dark")]];
    return select(this.#page.getAttribute("theme") ?? "auto", themes, (value) => this.#choose("theme", value), { name: "theme" });
  }

  /**
   * @param {"lang" | "theme"} name
   * @param {string} value
   */
  #choose(name, value) {
    storage()?.setItem(`taskcenter.${name}`, value);
    this.#apply(name, value);
  }

  /**
   * @param {"lang" | "theme"} name
   * @param {string} value
   */
  #apply(name, value) {
    if (value) this.#page.setAttribute(name, value);
    if (name === "theme") document.documentElement.style.colorScheme = value === "auto" ? "" : value;
  }
}

function storage() {
  try {
    return localStorage;
  } catch {
    return undefined; // the browser's settings forbid it
  }
}
