import { sleep } from "./timing.js";

/** @import { Messages } from "./locale.js" */

/** Each language's own name, and the one message that is needed without its catalog. */
export const languages = {
  en: { name: "English", notLoaded: "Part of this page did not load. Trying again…" },
  es: { name: "Español", notLoaded: "Parte de esta página no se cargó. Reintentando…" },
  ru: { name: "Русский", notLoaded: "Часть страницы не загрузилась. Пробуем ещё раз…" },
};

/** @typedef {keyof typeof languages} Language */

// One failure passes unmentioned, since the next try usually works.
const QUIET_FAILURES = 1;

/** @type {Partial<Record<Language, Catalog>>} */
const catalogs = {};

/** One language's messages, loaded when it is first used. It emits "change" when they arrive or fail to. */
export class Catalog extends EventTarget {
  /** @type {Messages | undefined} */
  messages;
  failing = false;

  /** @param {Language} language */
  static of(language) {
    return (catalogs[language] ??= new Catalog(language));
  }

  /** @param {Language} language */
  constructor(language) {
    super();
    this.loaded = this.#load(language);
  }

  /**
   * Tries until it succeeds.
   * @param {Language} language
   */
  async #load(language) {
    for (let failures = 0; !this.messages; failures++) {
      // Some browsers do not ask again for a module that they failed to get, so each try has its own URL.
      const url = new URL(`messages/${language}.js${failures ? `?try=${failures}` : ""}`, import.meta.url);
      this.messages = await import(url.href).then((module) => module.default, () => undefined);
      this.failing = !this.messages && failures >= QUIET_FAILURES;
      this.dispatchEvent(new Event("change"));
      if (!this.messages) await sleep(Math.min(250 * 2 ** failures, 10_000));
    }
  }
}
