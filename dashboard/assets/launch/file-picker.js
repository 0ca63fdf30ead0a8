import { downloadTemplate } from "../api/downloads.js";
import { fileLocale } from "../api/launcher.js";
import { h } from "../core/dom.js";
import { icon } from "../core/icons.js";
import { Remote, isOutage } from "../core/remote.js";
import { banner, button, section } from "../core/widgets.js";

/** @import { Column, Definition } from "../api/types.js" */
/** @import { Context } from "../core/context.js" */

/**
 * A column's title, starred where it is required.
 * @param {Context} ui
 * @param {Column} column
 */
export function columnTitle({ t }, { title, required }) {
  return [title, required && [h("span.danger.toned", { "aria-hidden": true }, " *"), h("span.unseen", {}, ` (${t("import.required")})`)]];
}

/** Where a file is dropped or chosen, with the columns that it needs and a template. */
export class FilePicker {
  #ui;
  #definition;
  #choose;
  #template;
  #hovering = false;
  #several = false;

  /**
   * @param {Context} ui
   * @param {Definition} definition
   * @param {(file: File) => void} choose
   */
  constructor(ui, definition, choose) {
    this.#ui = ui;
    this.#definition = definition;
    this.#choose = choose;
    this.#template = new Remote(ui);
  }

  recover() {
    if (isOutage(this.#template.error)) this.#template.clear();
  }

  view() {
    const ui = this.#ui;
    const { t } = ui;
    const { columns } = this.#definition;
    /** @param {"xlsx" | "csv"} format */
    const template = (format) =>
      button(t(`import.template.${format}`), () => this.#template.load(() => downloadTemplate(ui.client, this.#definition, { format, locale: fileLocale(ui.connection) })), { icon: "download" });
    return [
      this.#several && banner("warning", t("import.oneFile")),
      this.#dropZone(),
      section(
        t("import.columns"),
        h("ul.cluster.chips", {}, columns.map((column) => h("li", {}, columnTitle(ui, column)))),
        h("p.small.muted", {}, columns.some(({ required }) => required) && `* ${t("import.required")}. `, t("import.columnsHint")),
      ),
      h("div.cluster", {}, template("xlsx"), template("csv")),
      ui.problem(this.#template.error),
    ];
  }

  /**
   * For the whole dialog: a file dropped beside the zone would take the page's place.
   * @returns {import("../core/dom.js").Props}
   */
  get dropTarget() {
    /** @param {boolean} hovering */
    const hover = (hovering) => (/** @type {DragEvent} */ event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      this.#hovering = hovering;
      if (event.type === "drop") this.#take(event.dataTransfer.files);
      this.#ui.update();
    };
    return { ondragover: hover(true), ondragleave: hover(false), ondrop: hover(false) };
  }

  /** @param {FileList} files */
  #take(files) {
    this.#several = files.length > 1;
    if (files.length === 1) this.#choose(files[0]);
  }

  #dropZone() {
    const { t } = this.#ui;
    return h(
      "label.drop",
      { class: this.#hovering && "hovering" },
      h("input.unseen", { type: "file", onchange: (event) => this.#take(event.target.files) }),
      h("span.emblem.info", {}, icon("upload")),
      h("strong", {}, t("import.drop")),
      h("span.small.muted", {}, t("import.formats")),
    );
  }
}
