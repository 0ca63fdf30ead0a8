import { apiPath } from "../api/client.js";
import { h } from "../core/dom.js";
import { Remote, growingList } from "../core/remote.js";
import { button, table } from "../core/widgets.js";
import { labelOf } from "../tasks/wording.js";

/** @import { ErrorReason, RowError, Task } from "../api/types.js" */
/** @import { Context } from "../core/context.js" */

/**
 * Each bad cell of a row, by itself.
 * @param {RowError} error
 * @returns {RowError[]}
 */
export const causesOf = ({ also = [], ...first }) => [first, ...also.map((cell) => ({ ...cell, row: first.row }))];

/** An import's rejected rows, grouped by reason. A row with several reasons is under each. */
export class RejectedRows {
  #ui;
  #path;
  /** @type {Remote<ErrorReason[]>} */
  #reasons;
  /** @type {Remote<RowError[]>} Every listed row, read once the task has ended or a group is opened in full. */
  #rows;
  /** @type {Set<string>} */
  #expanded = new Set();

  /**
   * @param {Context} ui
   * @param {string} id
   */
  constructor(ui, id) {
    this.#ui = ui;
    this.#path = apiPath("tasks", id, "errors");
    this.#reasons = new Remote(ui);
    this.#rows = new Remote(ui);
  }

  /** @param {Task} task */
  async load(task) {
    await Promise.all([
      this.#reasons.load(async () => (await this.#ui.client.json(`${this.#path}/reasons`)).items),
      (task.finished_at || this.#expanded.size > 0) && this.#rows.load(growingList(this.#ui, this.#path)),
    ]);
  }

  /** @param {Task} task */
  view(task) {
    const { t } = this.#ui;
    return this.#reasons.view((reasons) => {
      const listed = this.#rows.value?.length ?? 0;
      const partial = task.finished_at && listed > 0 && listed < task.progress.rejected;
      return [
        partial && h("p.muted", {}, t("rejected.partial", { listed, total: task.progress.rejected })),
        reasons.map((reason) => this.#group(task, reason)),
      ];
    });
  }

  /**
   * @param {Task} task
   * @param {ErrorReason} reason
   */
  #group(task, { code, column, count, message, examples }) {
    const { t } = this.#ui;
    const key = JSON.stringify([code, column]);
    const all = this.#expanded.has(key) && this.#rows.value?.flatMap(causesOf).filter((row) => row.code === code && row.column === column);
    const rows = all || examples;
    const title = column ? labelOf(task, column) : t("rejected.wholeRow");
    const expand = () => {
      this.#expanded.add(key);
      this.load(task);
    };
    return h(
      "section.reason.stack.tight",
      { key },
      h("div.cluster", {}, h("h3", {}, title), h("span.count.danger", {}, t("progress.rows", { count }))),
      table(
        `${title}: ${message}`,
        [
          { title: t("column.row"), numeric: true, cell: ({ row }) => String(row) },
          ...(rows.some(({ value }) => value) ? [{ title: t("column.value"), cell: valueCell }] : []),
          { title: t("column.reason"), cell: (row) => h("span.prose", {}, this.#ui.locale.withControlNames(row.message)) },
        ],
        rows,
      ),
      rows.length < count && h("div", {}, button(t("rejected.showAll", { count }), expand, { busy: this.#expanded.has(key) && this.#rows.loading })),
      this.#expanded.has(key) && this.#ui.problem(this.#rows.error),
    );
  }
}

/** @param {RowError} error */
const valueCell = ({ value }) => h("code.cell", { title: value }, value);
