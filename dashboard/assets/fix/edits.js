import { identity } from "../api/connection.js";

/** @import { EditableRow, EditableRows, RowEdit } from "../api/types.js" */
/** @import { Context } from "../core/context.js" */

/**
 * What a user has done to an import's rejected rows. It is kept in the tab's
 * storage, to outlast a reload or a sign-in, but for sensitive values.
 */
export class Edits {
  #key;
  #sensitive;
  /** @type {Map<number, RowEdit>} */
  #byRow = new Map();
  #initial;

  /**
   * @param {Context} ui
   * @param {string} taskId
   * @param {EditableRows} grid
   */
  constructor({ connection, client }, taskId, { rows, columns, takes }) {
    this.#key = `taskcenter.edits ${client.url("")} ${identity(connection.user)} ${taskId}`;
    this.#sensitive = columns.filter((column) => column.sensitive).map(({ name }) => name);
    // Away from the row that it repeats, a duplicate would pass, and overwrite that row.
    const repeats = rows.filter(({ errors }) => takes === "rejected_rows" && errors.some(({ code }) => code === "duplicate"));
    const groups = new Set(repeats.map(({ group, row }) => group || row));
    this.#initial = rows.filter(({ group, row }) => groups.has(group || row)).map(({ row }) => ({ row, leave_out: true }));
    const listed = new Set(rows.map(({ row }) => row));
    this.#take([...this.#initial, ...this.#stored()].filter(({ row }) => listed.has(row)));
  }

  /** @returns {RowEdit[]} */
  get all() {
    return [...this.#byRow.values()];
  }

  get startsWithLeftOut() {
    return this.#initial.length > 0;
  }

  /** Whether there is anything to discard. */
  get isTouched() {
    const effective = this.all.filter((edit) => edit.leave_out || isCorrected(edit));
    return effective.length !== this.#initial.length || effective.some((edit) => isCorrected(edit) || !this.#initial.some(({ row }) => row === edit.row));
  }

  /** @param {EditableRow} row */
  of({ row }) {
    return this.#byRow.get(row);
  }

  /**
   * @param {EditableRow} row
   * @param {string} column
   */
  text(row, column) {
    const cells = this.of(row)?.cells ?? {};
    return Object.hasOwn(cells, column) ? cells[column] : (row.cells[column] ?? "");
  }

  /**
   * @param {EditableRow[]} rows
   * @param {string} column
   * @param {string} text
   */
  setText(rows, column, text) {
    this.#change(rows, (row) => {
      const cells = { ...this.of(row)?.cells, [column]: text };
      if (text === (row.cells[column] ?? "")) delete cells[column];
      return { cells };
    });
  }

  /**
   * @param {EditableRow[]} rows
   * @param {"leave_out" | "drop_extra"} name
   * @param {boolean} on
   */
  setFlag(rows, name, on) {
    this.#change(rows, () => ({ [name]: on }));
  }

  discard() {
    this.#take(this.#initial);
    this.#store();
  }

  /**
   * @param {EditableRow[]} rows
   * @param {(row: EditableRow) => Partial<RowEdit>} change
   */
  #change(rows, change) {
    for (const row of rows) this.#byRow.set(row.row, { ...this.of(row), ...change(row), row: row.row });
    this.#store();
  }

  /** @param {RowEdit[]} edits */
  #take(edits) {
    this.#byRow = new Map(edits.map((edit) => [edit.row, edit]));
  }

  #store() {
    /** @param {RowEdit} edit */
    const storable = (edit) => ({ ...edit, cells: Object.fromEntries(Object.entries(edit.cells ?? {}).filter(([name]) => !this.#sensitive.includes(name))) });
    try {
      sessionStorage.setItem(this.#key, JSON.stringify(this.all.map(storable)));
    } catch {
      // The browser's settings forbid it, so they last only as long as the page.
    }
  }

  /** @returns {RowEdit[]} */
  #stored() {
    try {
      return JSON.parse(sessionStorage.getItem(this.#key) ?? "[]");
    } catch {
      return [];
    }
  }
}

/** @param {RowEdit | undefined} edit */
export const isCorrected = (edit) => Boolean(edit?.drop_extra) || Object.keys(edit?.cells ?? {}).length > 0;
