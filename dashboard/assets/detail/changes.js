import { apiPath } from "../api/client.js";
import { downloadChanges } from "../api/downloads.js";
import { h } from "../core/dom.js";
import { Remote } from "../core/remote.js";
import { banner, button, table } from "../core/widgets.js";
import { isUndo } from "../tasks/states.js";
import { labelOf } from "../tasks/wording.js";
import { localValue } from "../tasks/values.js";

/** @import { Change, ChangeAction, Column, Definition, Task } from "../api/types.js" */
/** @import { Context } from "../core/context.js" */
/** @import { Child } from "../core/dom.js" */

const FIRST_ROWS = 10;
const MORE_ROWS = 100;
const LISTED_ROWS = 1000;

/** What is hardest to take back comes first. */
const actions = /** @type {const} */ (["kept", "missing", "update", "insert"]);
const tones = { kept: "warning", missing: "danger", update: "info", insert: "success" };

/** @param {Task} task */
const actionsOf = ({ changes }) => actions.filter((action) => changes?.actions[action]);

/** @param {Task} task */
export const hasChanges = (task) => Boolean(task.finished_at) && !task.expired && actionsOf(task).length > 0;

/** What an import changed or would change, by action, with each old value beside the new one. */
export class Changes {
  #ui;
  #definitions;
  /** @type {Remote<Partial<Record<ChangeAction, Change[]>>>} */
  #lists;
  #download;
  #format = "";
  #readVersion = -1;
  #limits = { kept: FIRST_ROWS, missing: FIRST_ROWS, update: FIRST_ROWS, insert: FIRST_ROWS };

  /**
   * @param {Context} ui
   * @param {Remote<Definition[]>} definitions They give the columns' order and types.
   */
  constructor(ui, definitions) {
    this.#ui = ui;
    this.#definitions = definitions;
    this.#lists = new Remote(ui);
    this.#download = new Remote(ui);
  }

  recover() {
    this.#lists.recover();
  }

  /** @param {Task} task One that has changes. */
  view(task) {
    const ui = this.#ui;
    if (task.version !== this.#readVersion) {
      // A retry records anew.
      this.#readVersion = task.version;
      this.#lists.clear();
      this.#load(task);
    }
    const { error } = this.#lists;
    // The task gets a new version once they are stored.
    if (error?.code === "changes_pending") return banner("info", ui.t("changes.pending"));
    return this.#lists.view((lists) => [
      actionsOf(task).map((action) => this.#group(task, action, lists[action] ?? [])),
      ui.problem(error),
      h("div.cluster", {}, this.#downloadButton(task, "xlsx"), this.#downloadButton(task, "csv")),
      ui.problem(this.#download.error),
    ]);
  }

  /** @param {Task} task */
  #load(task) {
    const path = apiPath("tasks", task.id, "changes");
    /** @param {ChangeAction} action */
    const read = async (action) => [action, (await this.#ui.client.json(path, { query: { action, limit: this.#limits[action] } })).items];
    this.#lists.load(async () => Object.fromEntries(await Promise.all(actionsOf(task).map(read))));
  }

  /**
   * @param {Task} task
   * @param {"xlsx" | "csv"} format
   */
  #downloadButton(task, format) {
    const { t, client } = this.#ui;
    const download = () => {
      this.#format = format;
      this.#download.load(() => downloadChanges(client, task, format));
    };
    return button(t(`changes.download.${format}`), download, { icon: "download", busy: this.#download.loading && this.#format === format });
  }

  /**
   * @param {Task} task
   * @param {ChangeAction} action
   * @param {Change[]} changes
   */
  #group(task, action, changes) {
    const { t, focus } = this.#ui;
    const count = task.changes?.actions[action] ?? 0;
    const title = t(task.dry_run ? `changes.would.${action}` : `changes.${action}`);
    const more = () => {
      this.#limits[action] = Math.min(this.#limits[action] + MORE_ROWS, LISTED_ROWS);
      this.#load(task);
      // The button goes with the last rows.
      if (this.#limits[action] >= Math.min(count, LISTED_ROWS)) focus(`[data-action=${action}] .table`);
    };
    return h(
      "section.changes.stack.tight",
      { key: action, "data-action": action },
      h("div.cluster", {}, h("h3", {}, title), h("span.count", { class: tones[action] }, t("progress.rows", { count }))),
      action === "update" && this.#columnCounts(task, count),
      table(title, this.#columns(task, changes), changes),
      changes.length < count &&
        h(
          "div.cluster",
          {},
          changes.length < LISTED_ROWS && button(t("action.showMore"), more, { busy: this.#lists.loading && this.#limits[action] > changes.length }),
          h("p.small.muted", {}, t("changes.partial", { listed: changes.length, total: count })),
        ),
    );
  }

  /**
   * A column that changes in every row is often one that was matched wrongly, so it is marked.
   * @param {Task} task
   * @param {number} updated
   */
  #columnCounts(task, updated) {
    const { t } = this.#ui;
    const matched = updated + (task.counts.unchanged ?? 0);
    const counts = Object.entries(task.changes?.columns ?? {}).sort(([, one], [, other]) => other - one);
    const lines = counts.map(([name, count]) => {
      const inAll = count >= matched && matched > 1;
      return h(
        "li",
        { key: name, class: inAll ? "warning" : "info" },
        h("span", {}, labelOf(task, name)),
        h("span.progress", {}, h("i", { style: { width: `${(count / matched) * 100}%` } })),
        inAll ? h("strong.toned", {}, t("changes.everyRow", { count })) : h("span.muted", {}, t("progress.rowsOf", { done: count, count: matched })),
      );
    });
    return lines.length > 0 && h("ul.column-counts.small", { "aria-label": t("changes.byColumn") }, lines);
  }

  /**
   * @param {Task} task
   * @param {Change[]} changes
   * @returns {Parameters<typeof table<Change>>[1]}
   */
  #columns(task, changes) {
    const { t } = this.#ui;
    const declared = this.#definitions.value?.find(({ service, name }) => service === task.service && name === task.definition)?.columns ?? [];
    /** @type {(part: "key" | "fields") => Pick<Column, "name" | "title" | "type">[]} */
    const columnsOf = (part) => {
      const names = new Set(changes.flatMap((change) => Object.keys(change[part])));
      const known = declared.filter(({ name }) => names.delete(name));
      return [...known, ...[...names].map((name) => ({ name, type: "" }))].map(({ name, type }) => ({ name, type, title: labelOf(task, name) }));
    };
    /** @type {(column: Pick<Column, "name" | "type">, value: string | null) => Child} */
    const shown = ({ name, type }, value) => {
      // A timestamp keeps its zone and its fraction, which may be all that changed.
      const text = type === "timestamp" ? value : localValue(this.#ui.locale, type, value);
      return text ? labelOf(task, `${name}.${value}`, text) : h("em", {}, t("changes.empty"));
    };
    /** @type {(column: Pick<Column, "name" | "type">, change: Change) => Child} */
    const fieldCell = (column, { action, fields }) => {
      if (!Object.hasOwn(fields, column.name)) return undefined;
      const { before, after } = fields[column.name];
      if (action === "insert") return h("span.value", {}, shown(column, after));
      const old = [h("span.unseen", {}, `${t("changes.before")} `), h("del.value.danger", {}, shown(column, before))];
      const deleted = action === "missing" && Object.values(fields).every((field) => field.after === null);
      if (deleted) return old;
      return [old, h("span.muted", { "aria-hidden": true }, " → "), h("span.unseen", {}, `${t("changes.after")} `), h("ins.value.success", {}, shown(column, after))];
    };
    /** @type {(Parameters<typeof table<Change>>[1][number] | false)[]} */
    const columns = [
      // The row of an undo's record is in another task's file.
      !isUndo(task) && changes.some(({ row }) => row) && { title: t("column.row"), numeric: true, cell: ({ row }) => h("span.muted", {}, String(row ?? "")) },
      ...columnsOf("key").map((column) => ({ title: column.title, cell: (/** @type {Change} */ { key }) => h("strong.value", {}, shown(column, key[column.name])) })),
      ...columnsOf("fields").map((column) => ({ title: column.title, cell: (/** @type {Change} */ change) => fieldCell(column, change) })),
      changes.some(({ reason }) => reason) && { title: t("column.reason"), cell: ({ reason }) => h("span.prose", {}, reason) },
    ];
    return columns.filter((column) => column !== false);
  }
}
