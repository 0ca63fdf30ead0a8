import { sleep } from "./timing.js";

const NAMES = ["base", "controls", "tasks", "launch", "fix", "shell"];
// One failure passes unmentioned, since the next try usually works.
const QUIET_FAILURES = 1;

/** The elements' styles. It emits "change" when its state does. */
class Styles extends EventTarget {
  // A constructed sheet is shared by all elements, and needs no leave from a host's style-src.
  sheet = new CSSStyleSheet();
  /** @type {"loading" | "failing" | "loaded"} */
  state = "loading";

  async load() {
    this.sheet.replaceSync((await Promise.all(NAMES.map((name) => this.#fetch(name)))).join("\n"));
    this.#become("loaded");
  }

  /**
   * Tries until it succeeds.
   * @param {string} name
   */
  async #fetch(name) {
    for (let failures = 0; ; failures++) {
      const text = await fetch(new URL(`../styles/${name}.css`, import.meta.url))
        .then((response) => (response.ok ? response.text() : undefined))
        .catch(() => undefined);
      if (text !== undefined) return text;
      if (failures === QUIET_FAILURES) this.#become("failing");
      await sleep(Math.min(250 * 2 ** failures, 10_000));
    }
  }

  /** @param {Styles["state"]} state */
  #become(state) {
    this.state = state;
    this.dispatchEvent(new Event("change"));
  }
}

export const styles = new Styles();
styles.load();
