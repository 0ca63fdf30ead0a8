import { h } from "../core/dom.js";
import { icon } from "../core/icons.js";
import { button, select } from "../core/widgets.js";

/** @import { CellError, EditableColumn, EditableRow, EditableRows } from "../api/types.js" */
/** @import { Context } from "../core/context.js" */
/** @import { Child, Props } from "../core/dom.js" */
/** @import { Edits } from "./edits.js" */

// Only one page is drawn, so a keystroke costs the same however many rows there are.
const PAGE_ROWS = 25;

/** The table of rejected rows, with a control for each cell. */
export class Grid {
  #ui;
  #rows;
  #columns;
  #edits;
  #page = 0;
  /** The id of the cell that was edited last. */
  #edited = "";

  /**
   * @param {Context} ui
   * @param {EditableRows} rejected
   * @param {Edits} edits
   */
  constructor(ui, { rows, columns }, edits) {
    this.#ui = ui;
    this.#rows = rows;
    this.#columns = columns;
    this.#edits = edits;
  }

  view() {
    const { t } = this.#ui;
    const first = this.#page * PAGE_ROWS;
    const shown = this.#rows.slice(first, first + PAGE_ROWS);
    const headers = this.#columns.map((column, index) => {
      const hint = this.#hint(column);
      return h("th", { scope: "col" }, column.title, hint && h("span.hint", { id: `hint-${index}` }, hint));
    });
    return [
      h(
        "div.table.grid",
        { key: String(this.#page) },
        h(
          "table",
          { "aria-label": t("section.rejected") },
          h("thead", {}, h("tr", {}, h("th.numeric", { scope: "col" }, t("column.row")), h("th", { scope: "col" }, t("fix.leaveOut")), headers)),
          shown.map((row, index) => this.#row(row, first + index)),
        ),
      ),
      this.#rows.length > PAGE_ROWS &&
        h(
          "nav.cluster.spread",
          { "aria-label": t("pager.label") },
          button(t("fix.previous"), () => this.#turn(-1), { icon: "previous", blocked: first === 0 }),
          h("span.muted", { role: "status" }, t("fix.page", { first: first + 1, last: first + shown.length, total: this.#rows.length })),
          button(t("fix.next"), () => this.#turn(1), { icon: "next", blocked: first + PAGE_ROWS >= this.#rows.length }),
        ),
    ];
  }

  /** @param {KeyboardEvent & { target: HTMLElement }} event A key that is pressed before any cell has the focus. */
  enter(event) {
    this.#onKey(event, 0, -2);
  }

  /**
   * How a number or a date in the column is read, which is as in the file.
   * @param {EditableColumn} column
   */
  #hint({ type, convention }) {
    const { t } = this.#ui;
    if (convention === "dmy" || convention === "mdy" || convention === "ymd") return t(`order.${convention}`);
    return type === "decimal" && t("fix.like", { example: `1234${convention}56` });
  }

  /**
   * @param {EditableRow} row
   * @param {number} index
   */
  #row(row, index) {
    const { t } = this.#ui;
    const leftOut = Boolean(this.#edits.of(row)?.leave_out);
    const notes = this.#notes(row, leftOut);
    const box = { id: `leave-${index}`, "aria-label": t("fix.leaveOutRow", { row: String(row.row) }), "aria-describedby": notes && `notes-${index}` };
    return h(
      "tbody",
      { key: String(row.row), "data-row": row.row, class: [leftOut && "left-out", row.group && row.group !== row.row && "continues"].filter(Boolean).join(" ") },
      h(
        "tr",
        {},
        h("th.numeric", { scope: "row" }, String(row.row)),
        h("td", {}, this.#checkbox(leftOut, (on) => this.#edits.setFlag([row], "leave_out", on), { ...box, onkeydown: (event) => this.#onKey(event, index, -1) })),
        this.#columns.map((_, position) => this.#cell(index, position, leftOut)),
      ),
      notes && h("tr", {}, h("td", { colspan: 2 }), h("td", { colspan: this.#columns.length }, h("div.cluster.small", { id: `notes-${index}` }, notes))),
    );
  }

  /**
   * What concerns a row as a whole.
   * @param {EditableRow} row
   * @param {boolean} leftOut
   * @returns {Child}
   */
  #notes(row, leftOut) {
    const { t, update, focus } = this.#ui;
    const edits = this.#edits;
    const group = row.group ? this.#rows.filter((other) => other.group === row.group) : [];
    const forGroup = () => {
      edits.setFlag(group, "leave_out", leftOut);
      focus(`#leave-${this.#rows.indexOf(row)}`);
      update();
    };
    // The offer is made where the user has just ticked or cleared the box.
    const differs = this.#edited === `leave-${this.#rows.indexOf(row)}` && group.some((other) => Boolean(edits.of(other)?.leave_out) !== leftOut);
    const notes = [
      ...this.#rowErrors(row).map(({ code, message }) => (code === "group_rejected" ? h("span.muted", {}, message) : reason(message, "danger"))),
      row.extra.length > 0 &&
        h(
          "label.check",
          {},
          this.#checkbox(Boolean(edits.of(row)?.drop_extra), (on) => edits.setFlag([row], "drop_extra", on)),
          t("fix.dropExtra", { cells: row.extra.map((text) => (text === null ? t("fix.hidden") : t("text.quoted", { text }))).join(", ") }),
        ),
      differs && button(t(leftOut ? "fix.leaveOutGroup" : "fix.keepGroup"), forGroup),
    ];
    return notes.some(Boolean) && notes;
  }

  /**
   * The reasons that have no cell to stand beside.
   * @param {EditableRow} row
   */
  #rowErrors({ errors }) {
    return errors.filter(({ column }) => !this.#columns.some(({ name }) => name === column));
  }

  /**
   * @param {boolean} checked
   * @param {(checked: boolean) => void} set
   * @param {Props} [props]
   */
  #checkbox(checked, set, props) {
    /** @param {{ target: HTMLInputElement }} event */
    const oninput = ({ target }) => {
      set(target.checked);
      this.#edited = target.id;
      this.#ui.update();
    };
    return h("input", { type: "checkbox", checked, oninput, ...props });
  }

  /**
   * @param {number} index
   * @param {number} position
   * @param {boolean} leftOut
   */
  #cell(index, position, leftOut) {
    const { t, update, focus } = this.#ui;
    const [row, column, id] = [this.#rows[index], this.#columns[position], cellId(index, position)];
    const text = this.#edits.text(row, column.name);
    const changed = text !== (row.cells[column.name] ?? "");
    const errors = errorsIn(row, column);
    /** @type {(value: string, rows?: EditableRow[]) => void} */
    const set = (value, rows = [row]) => {
      this.#edits.setText(rows, column.name, value);
      this.#edited = id;
      update();
    };
    /** @type {(label: string, value: string, rows?: EditableRow[]) => Child} */
    const offer = (label, value, rows) =>
      button(label, () => {
        set(value, rows);
        focus(`#${id}`);
      });
    const twins = changed && this.#edited === id ? this.#twins(row, column) : [];
    const suggestions = changed ? [] : errors.flatMap((error) => error.suggestions ?? []);
    const was = changed && row.cells[column.name] && t("fix.was", { text: t("text.quoted", { text: row.cells[column.name] ?? "" }) });
    const describers = [(errors.length > 0 || was) && `about-${id}`, this.#hint(column) && `hint-${position}`];
    return h(
      "td",
      { class: changed && "changed" },
      this.#control(row, column, text, set, {
        id,
        name: `${row.row}.${column.name}`,
        disabled: leftOut,
        "aria-label": t("fix.cell", { column: column.title, row: String(row.row) }),
        "aria-invalid": errors.length > 0 && !changed && !leftOut,
        "aria-describedby": describers.filter(Boolean).join(" ") || undefined,
        onkeydown: (event) => this.#onKey(event, index, position),
      }),
      h("div.about.small", { id: `about-${id}` }, was && h("span.muted", {}, was), errors.map(({ message }) => reason(this.#ui.locale.withControlNames(message), changed || leftOut ? "neutral" : "danger"))),
      !leftOut && suggestions.length > 0 && h("div.cluster.small", { role: "group", "aria-label": t("fix.suggestions") }, h("span.muted", { "aria-hidden": true }, t("fix.suggestions")), suggestions.map((name) => offer(name, name))),
      !leftOut && twins.length > 0 && h("div.cluster.small", {}, offer(t("fix.replaceAll", { count: twins.length }), text, twins)),
    );
  }

  /**
   * The other rows that had the same value in a column, and do not yet have its replacement.
   * @param {EditableRow} row
   * @param {EditableColumn} column
   */
  #twins(row, column) {
    const { name } = column;
    const [before, now] = [row.cells[name], this.#edits.text(row, name)];
    if (before === null) return [];
    // Most empty cells are meant to be so.
    const alike = this.#rows.filter((other) => other.cells[name] === before && (before !== "" || errorsIn(other, column).length > 0));
    return alike.filter((other) => this.#edits.text(other, name) !== now && !this.#edits.of(other)?.leave_out);
  }

  /**
   * @param {EditableRow} row
   * @param {EditableColumn} column
   * @param {string} text
   * @param {(text: string) => void} set
   * @param {Props} props
   */
  #control(row, column, text, set, props) {
    const written = row.cells[column.name];
    const hidden = written === null ? this.#ui.t("fix.hidden") : undefined;
    if (column.enum.length > 0) {
      /** @type {[string, string][]} */
      const choices = column.enum.map((value, index) => [value, column.enum_labels[index]]);
      const others = [...new Set([written ?? "", ""])].filter((value) => !column.enum.includes(value));
      return select(text, [...others.map((value) => /** @type {[string, string]} */ ([value, value || hidden || "—"])), ...choices], set, props);
    }
    /** @type {Props} */
    const common = { value: text, placeholder: hidden, autocomplete: "off", spellcheck: "false", oninput: (event) => set(event.target.value), ...props };
    // An input would drop the line breaks.
    return written?.includes("\n") ? h("textarea", { rows: 2, ...common }) : h("input", common);
  }

  /**
   * Enter goes to the next marked cell, and Shift+Enter to the one before. The arrows go up and down a column.
   * @param {KeyboardEvent & { target: HTMLElement }} event
   * @param {number} index
   * @param {number} position -1 for a row's checkbox.
   */
  #onKey(event, index, position) {
    const { key, target, shiftKey, isComposing } = event;
    const arrow = target.localName === "input" && { ArrowUp: -1, ArrowDown: 1 }[key];
    if (isComposing || !(arrow || (key === "Enter" && target.localName !== "textarea"))) return;
    event.preventDefault();
    const step = arrow || (shiftKey ? -1 : 1);
    for (let at = arrow ? index + step : index; this.#rows[at]; at += step) {
      const row = this.#rows[at];
      if (this.#edits.of(row)?.leave_out && !(arrow && position < 0)) continue;
      const stops = arrow ? [position] : this.#marked(row).filter((stop) => at !== index || (stop - position) * step > 0);
      const stop = stops.at(step > 0 ? 0 : -1);
      if (stop === undefined) continue;
      this.#page = Math.floor(at / PAGE_ROWS);
      return this.#ui.focus(`#${cellId(at, stop)}`);
    }
    if (!arrow && step > 0) this.#ui.focus(".dialog-foot .primary");
  }

  /**
   * The positions of a row's bad cells, after -1 if the row is at fault as a whole.
   * @param {EditableRow} row
   */
  #marked(row) {
    const cells = this.#columns.flatMap((column, position) => (errorsIn(row, column).length > 0 ? [position] : []));
    return this.#rowErrors(row).some(({ code }) => code !== "group_rejected") ? [-1, ...cells] : cells;
  }

  /** @param {number} step */
  #turn(step) {
    this.#page += step;
    this.#ui.update();
  }
}

/** @type {(index: number, position: number) => string} */
const cellId = (index, position) => (position < 0 ? `leave-${index}` : `cell-${index}-${position}`);

/** @type {(row: EditableRow, column: EditableColumn) => CellError[]} */
const errorsIn = ({ errors }, { name }) => errors.filter(({ column }) => column === name);

/** @type {(message: string, tone: "danger" | "neutral") => Child} */
const reason = (message, tone) => h("span.cause.toned", { class: tone }, tone === "danger" && icon("danger"), message);
