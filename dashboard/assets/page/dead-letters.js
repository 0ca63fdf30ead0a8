import { apiPath } from "../api/client.js";
import { h } from "../core/dom.js";
import { Remote } from "../core/remote.js";
import { button, modal } from "../core/widgets.js";
import { dotted } from "../tasks/wording.js";

/** @import { DeadLetter, Page } from "../api/types.js" */
/** @import { Context } from "../core/context.js" */

const STEP = 20;
const MOST = 1000;

/** Events that could not be projected, to replay or discard. */
export class DeadLetters {
  #ui;
  #changed;
  /** @type {Remote<Page<DeadLetter>>} */
  #page;
  #request;
  #requestedId = "";
  #discardingId = "";
  #limit = STEP;

  /**
   * @param {Context} ui
   * @param {() => void} changed
   */
  constructor(ui, changed) {
    this.#ui = ui;
    this.#changed = changed;
    this.#page = new Remote(ui);
    this.#request = new Remote(ui);
  }

  load() {
    this.#page.load(() => this.#ui.client.json("control/dead-letters", { query: { limit: this.#limit } }));
  }

  view() {
    const { t } = this.#ui;
    const more = () => {
      this.#limit += STEP * 4;
      this.load();
    };
    return h(
      "section.card.padded.stack",
      {},
      h("div.stack.tight", {}, h("h2", {}, t("dead.title")), h("p.muted", {}, t(this.#page.value?.items.length === 0 ? "dead.none" : "dead.hint"))),
      this.#page.view(({ items, next_cursor: next }) => [
        items.length > 0 && h("ul.stack", {}, items.map((letter) => this.#letter(letter))),
        next && this.#limit < MOST && h("div", {}, button(t("action.showMore"), more)),
      ]),
      this.#discardingId && this.#confirmation(this.#discardingId),
    );
  }

  /** @param {DeadLetter} letter */
  #letter({ id, service, error, attempts, payload, created_at: at }) {
    const { t, locale } = this.#ui;
    const requested = id === this.#requestedId;
    return h(
      "li.letter.stack.tight",
      { key: id },
      h(
        "div.cluster.spread",
        {},
        h("div", {}, h("strong", {}, error), h("p.small.muted", {}, dotted(service, locale.dateTime(at), t("dead.attempts", { count: attempts })))),
        h(
          "div.cluster",
          {},
          button(t("dead.replay"), () => this.#send(id, "POST", "replay"), { icon: "retry", busy: requested && this.#request.loading }),
          button(t("dead.discard"), () => this.#confirm(id), { icon: "remove", look: "quiet" }),
        ),
      ),
      requested && this.#ui.problem(this.#request.error),
      h("details", {}, h("summary.small", {}, t("dead.payload")), h("pre", {}, payload)),
    );
  }

  /** @param {string} id */
  #confirmation(id) {
    const { t } = this.#ui;
    const close = () => this.#confirm("");
    const discard = () => {
      close();
      this.#send(id, "DELETE");
    };
    const footer = [button(t("dead.keep"), close, { props: { autofocus: true } }), button(t("dead.discard"), discard, { look: "destructive" })];
    return modal({ title: t("dead.confirm"), shape: "narrow", closeLabel: t("action.close"), close, footer }, h("p", {}, t("dead.confirmHint")));
  }

  /** @param {string} id */
  #confirm(id) {
    this.#discardingId = id;
    this.#ui.update();
  }

  /**
   * @param {string} id
   * @param {string} method
   * @param {string[]} action
   */
  async #send(id, method, ...action) {
    this.#requestedId = id;
    this.#request.clear();
    await this.#request.load(() => this.#ui.client.json(apiPath("control", "dead-letters", id, ...action), { method }));
    this.#changed();
  }
}
