import { h } from "../core/dom.js";
import { Remote } from "../core/remote.js";
import { button, field, select } from "../core/widgets.js";
import { taskRow } from "../tasks/row.js";

/** @import { Page, Status, Task } from "../api/types.js" */
/** @import { Context } from "../core/context.js" */
/** @import { TaskActions } from "../tasks/actions.js" */

const PAGE_SIZE = 25;

/** A parent's children, a page at a time. */
export class ChildList {
  #ui;
  #actions;
  #id;
  /** @type {Remote<Page<Task>>} */
  #page;
  #status = "";
  /** @type {string[]} The cursors that led to this page. */
  #cursors = [];

  /**
   * @param {Context} ui
   * @param {TaskActions} actions
   * @param {string} id The parent's.
   */
  constructor(ui, actions, id) {
    this.#ui = ui;
    this.#actions = actions;
    this.#id = id;
    this.#page = new Remote(ui);
  }

  load() {
    const { client, connection } = this.#ui;
    const query = { parent: this.#id, status: this.#status, cursor: this.#cursors.at(-1), limit: PAGE_SIZE };
    return this.#page.load(async () => {
      /** @type {Page<Task>} */
      const page = await client.json("tasks", { query });
      for (const task of page.items) connection.observe(task);
      return page;
    });
  }

  /** @param {Task} parent */
  view({ children }) {
    const { t, locale, connection } = this.#ui;
    const counts = /** @type {[Status, number][]} */ (Object.entries(children ?? {}));
    /** @type {[string, string][]} */
    const statuses = counts
      .filter(([status, count]) => count > 0 || status === this.#status)
      .map(([status, count]) => [status, `${t(`status.${status}`)} (${locale.number(count)})`]);
    return [
      field(t("children.status"), select(this.#status, [["", t("filter.all")], ...statuses], (status) => this.#show(status, []))),
      this.#page.view(({ items, next_cursor: next }) => [
        h("ul.results.subtasks", {}, items.map((task) => taskRow(this.#ui, this.#actions, connection.latest(task)))),
        (next || this.#cursors.length > 0) &&
          h(
            "nav.cluster.spread",
            { "aria-label": t("section.children") },
            button(t("pager.newer"), () => this.#show(this.#status, this.#cursors.slice(0, -1)), { icon: "previous", blocked: this.#cursors.length === 0 }),
            button(t("pager.older"), () => this.#show(this.#status, [...this.#cursors, next ?? ""]), { icon: "next", blocked: !next }),
          ),
      ]),
    ];
  }

  /**
   * @param {string} status
   * @param {string[]} cursors
   */
  #show(status, cursors) {
    [this.#status, this.#cursors] = [status, cursors];
    this.load();
  }
}
