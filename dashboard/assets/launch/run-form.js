import { h } from "../core/dom.js";
import { button, field, select } from "../core/widgets.js";
import { ParamsForm } from "./params-form.js";

/** @import { Definition } from "../api/types.js" */
/** @import { Context } from "../core/context.js" */
/** @import { Step, Submitter } from "./dialog.js" */

/** The form of an export or a process. */
export class RunForm {
  #ui;
  #exports;
  #params;
  #format = "xlsx";

  /**
   * @param {Context} ui
   * @param {Definition} definition
   * @param {unknown} params
   */
  constructor(ui, definition, params) {
    this.#ui = ui;
    this.#exports = definition.kind === "EXPORT";
    this.#params = new ParamsForm(ui, definition, params);
  }

  /**
   * @param {Submitter} submitter
   * @returns {Step}
   */
  view({ submit, busy, problem }) {
    const { t } = this.#ui;
    /** @param {Event} event */
    const launch = (event) => {
      event.preventDefault();
      const params = !busy && this.#params.read();
      if (params) submit({ params, options: this.#exports ? { format: this.#format } : undefined });
    };
    const formats = select(this.#format, [["xlsx", t("format.xlsx")], ["csv", t("format.csv")]], (format) => (this.#format = format), { name: "format" });
    return {
      body: h(
        "form.stack",
        { id: "launch", novalidate: true, onsubmit: launch },
        this.#params.view(this.#exports && field(t("format.label"), formats)) || h("p", {}, t("launch.noParams")),
        problem,
      ),
      footer: button(t(this.#exports ? "launch.EXPORT" : "launch.start"), launch, { look: "primary", busy, props: { type: "submit", form: "launch" } }),
    };
  }
}
