import { apiPath } from "../api/client.js";
import { fileLocale } from "../api/launcher.js";
import { h } from "../core/dom.js";
import { icon } from "../core/icons.js";
import { Remote, isOutage } from "../core/remote.js";
import { banner, button, section, select, table, waitingBar } from "../core/widgets.js";
import { causesOf } from "../detail/rejected.js";
import { optionWarnings } from "../tasks/warnings.js";
import { needsCompleteList } from "../tasks/states.js";
import { localValue } from "../tasks/values.js";
import { optionAtFault, readingOptions } from "./file-options.js";
import { columnTitle } from "./file-picker.js";

/** @import { Column, Definition, Options, Preview, Task, Upload } from "../api/types.js" */
/** @import { Context } from "../core/context.js" */

const PREVIEW_ROWS = 8;
// A smaller file is scanned as soon as its first rows are read.
const LARGE_FILE_BYTES = 100_000;
const reusable = /** @type {const} */ (["mapping", "sheet", "header_row", "delimiter", "encoding", "decimal", "date_order", "strip_apostrophes"]);

/** How an uploaded file would be read, and the mapping and options that change that. */
export class Review {
  /**
   * What the user chose, now or last time, and the locale. The rest is left to the import, which sees the whole file.
   * @type {Options}
   */
  options = {};
  #ui;
  #definition;
  #upload;
  /** @type {Remote<Preview>} */
  #preview;
  /** @type {Remote<Preview>} The first rows of a large file, to show while all of it is scanned. */
  #start;
  #reading = new AbortController();
  #mayRemember = true;
  /** @type {Options} Those of last time. */
  #reused = {};
  #optionsOpen = false;

  /**
   * @param {Context} ui
   * @param {Definition} definition
   * @param {Upload} upload
   * @param {Task} [earlier] The import that this file corrects.
   */
  constructor(ui, definition, upload, earlier) {
    this.#ui = ui;
    this.#definition = definition;
    this.#upload = upload;
    this.#preview = new Remote(ui);
    this.#start = new Remote(ui);
    /** The task to link to. An import of a complete list starts anew instead. */
    this.corrects = earlier && needsCompleteList(earlier) ? undefined : earlier?.id;
    // A corrected file has the sheet, columns and values of its original, however it
    // was saved. A rejected-rows file has its header on the first row.
    const { locale, sheet, header_row, mapping, decimal, date_order, strip_apostrophes } = earlier?.options ?? {};
    this.#reused = { sheet, mapping, decimal, date_order, strip_apostrophes, ...(earlier?.correction_takes !== "rejected_rows" && { header_row }) };
    // The center gives a correction its import's locale, which may not be this user's.
    this.#read({ ...this.#reused, locale: this.corrects ? locale : (locale ?? fileLocale(ui.connection)) });
  }

  recover() {
    if (isOutage(this.#preview.error)) this.#read(this.options);
  }

  /** The center scans one file at a time for a user, so a scan that is not wanted must not go on. */
  stop() {
    this.#reading.abort();
  }

  get isReady() {
    const { value, error, loading } = this.#preview;
    return Boolean(value && !value.problem && !error && !loading);
  }

  get hasColumns() {
    const { value } = this.#preview;
    return Boolean(value?.headers.length) && optionAtFault(value) !== "encoding";
  }

  view() {
    const ui = this.#ui;
    const { t } = ui;
    const { error, loading } = this.#preview;
    // Only rows are taken from the start of a file. The rest may change any other finding.
    const start = loading && this.#start.value;
    const firstRows = start && !start.problem && [waitingBar(t("import.readingRest")), h("div.preview", {}, this.#rows(start))];
    if (loading && !this.#preview.value) return firstRows || waitingBar(t("import.reading"));
    const reset = () => {
      this.#change({ locale: this.options.locale });
      ui.focus("summary");
    };
    const reused = reusable.filter((name) => this.#reused[name] !== undefined && JSON.stringify(this.#reused[name]) === JSON.stringify(this.options[name]));
    const choices = reused.map((name) => t(`control.${name}`)).join(", ");
    return [
      choices && h("p.cluster.muted", {}, t("import.remembered", { choices }), button(t("import.forget"), reset)),
      this.#preview.view((preview) => [
        ui.problem(error, () => this.#read(this.options)) ?? (preview.problem && banner("danger", ui.locale.withControlNames(preview.problem.message))),
        this.hasColumns &&
          section(
            t("control.mapping"),
            h("p.small.muted", {}, t("import.mapping")),
            h("div.fields.mapping", {}, this.#definition.columns.map((column) => this.#mappingField(preview, column))),
            optionWarnings(ui, preview.warnings, "mapping"),
          ),
        h(
          "details",
          { open: this.#optionsOpen, ontoggle: (event) => (this.#optionsOpen = event.target.open) },
          h("summary", {}, t("option.title")),
          readingOptions(ui, preview, this.options, (options) => this.#change(options)),
        ),
        optionWarnings(ui, preview.warnings, ""),
        firstRows || [
          loading && h("div.belated", {}, waitingBar(t("import.reading"))),
          !preview.problem && h("div.preview", { "aria-busy": loading }, this.#rows(preview)),
        ],
      ]),
    ];
  }

  /** @param {Options} options */
  #change(options) {
    // The center would fill in again what the user has just cleared.
    if (reusable.some((name) => this.#reused[name] !== undefined && options[name] === undefined)) this.#mayRemember = false;
    this.#read(options);
  }

  /** @param {Options} options */
  async #read(options) {
    const { service, name } = this.#definition;
    const json = { service, definition: name, options, rows: PREVIEW_ROWS, corrects: this.corrects, ignore_remembered: !this.#mayRemember };
    this.options = options;
    this.stop();
    const { signal } = (this.#reading = new AbortController());
    /** @param {boolean} partial */
    const ask = (partial) => () => this.#ui.client.json(apiPath("uploads", this.#upload.id, "preview"), { method: "POST", json: { ...json, partial }, signal });
    this.#start.clear();
    if (this.#upload.size > LARGE_FILE_BYTES) this.#start.load(ask(true));
    const read = await this.#preview.load(ask(false));
    if (!read || !this.#preview.value) return;
    const { remembered, problem, warnings } = this.#preview.value;
    // A launch applies nothing by itself, so it must be given all that the preview applied.
    this.options = { ...options, ...remembered };
    this.#reused = { ...this.#reused, ...remembered };
    if (problem || warnings.some(({ option }) => option && option !== "mapping")) this.#optionsOpen = true;
    this.#ui.update();
  }

  /**
   * @param {Preview} preview
   * @param {Column} column
   */
  #mappingField({ headers, mapping, options: resolved }, column) {
    const ui = this.#ui;
    const { t } = ui;
    /** @param {string} position */
    const map = (position) => {
      const header = headers[Number(position) - 1];
      // A header, unlike a position, still holds in a file whose columns have moved.
      const byHeader = resolved.header_row !== 0 && header && headers.indexOf(header) === headers.lastIndexOf(header);
      this.#read({ ...this.options, mapping: { ...this.options.mapping, [column.name]: position ? (byHeader ? header : Number(position)) : null } });
    };
    const chosen = this.options.mapping?.[column.name];
    const position = chosen === undefined ? mapping[column.name] : typeof chosen === "string" ? headers.indexOf(chosen) + 1 || mapping[column.name] : chosen;
    /** @type {[string, string][]} */
    const choices = headers.map((header, index) => [String(index + 1), header || t("import.column", { name: columnLetters(index) })]);
    const props = { name: `mapping.${column.name}`, "aria-invalid": column.required && !position };
    const none = t(column.required ? "import.chooseColumn" : "import.skipColumn");
    return h("label.field", {}, h("span", {}, columnTitle(ui, column)), select(String(position || ""), [["", none], ...choices], map, props));
  }

  /** @param {Preview} preview */
  #rows({ rows, mapping, notes, partial }) {
    const { t, locale } = this.#ui;
    /** @typedef {Preview["rows"][number]} Row */
    const problems = rows.flatMap(({ error }) => (error ? causesOf(error) : []));
    const columns = this.#definition.columns
      .filter(({ name }) => mapping[name])
      .map(({ name, title, type }) => ({
        title,
        numeric: type === "integer" || type === "decimal",
        /** @param {Row} row */
        cell: ({ row, values }) => {
          const error = problems.find((problem) => problem.row === row && problem.column === name);
          if (error) return h("mark.cell.danger", {}, error.value || "—");
          // Until all of the file is read, numbers and dates may come as they were written.
          return h("span.cell", { title: values[name] }, partial ? values[name] : localValue(locale, type, values[name]));
        },
      }));
    /** @param {import("../api/types.js").RowError} problem */
    const problemText = ({ row, column, message }) => {
      const title = this.#definition.columns.find(({ name }) => name === column)?.title;
      return t("import.rowProblem", { row: title ? `${row}, ${title}` : String(row), message: locale.withControlNames(message) });
    };
    return section(
      t("import.preview"),
      rows.length === 0
        ? h("p.muted", {}, t("import.noRows"))
        : table(t("import.preview"), [{ title: t("column.row"), numeric: true, cell: ({ row }) => h("span.muted", {}, String(row)) }, ...columns], rows),
      h(
        "ul.notes.small",
        {},
        problems.map((problem) => h("li.danger", {}, icon("danger"), problemText(problem))),
        notes.map((note) => h("li.neutral.muted", {}, icon("info"), locale.withControlNames(note))),
      ),
    );
  }
}

/**
 * A, B, … Z, AA, as a spreadsheet names its columns.
 * @param {number} index
 * @returns {string}
 */
const columnLetters = (index) => (index < 26 ? "" : columnLetters(Math.floor(index / 26) - 1)) + String.fromCharCode(65 + (index % 26));
