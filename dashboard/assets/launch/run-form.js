import { fileLocale } from "../api/launcher.js";
import { h } from "../core/dom.js";
import { button, field, select } from "../core/widgets.js";
import { RepeatForm } from "../schedules/repeat-form.js";
import { ParamsForm } from "./params-form.js";

/** @import { Definition, Task } from "../api/types.js" */
/** @import { Context } from "../core/context.js" */
/** @import { Step, Submitter } from "./dialog.js" */

/** The form of an export or a process. */
export class RunForm {
  #ui;
  #exports;
  #params;
  #repeat;
  #format;

  /**
   * @param {Context} ui
   * @param {Definition} definition
   * @param {unknown} params
   * @param {Task} [earlier] The task to fill the form in from.
   */
  constructor(ui, definition, params, earlier) {
    this.#ui = ui;
    this.#exports = definition.kind === "EXPORT";
    this.#params = new ParamsForm(ui, definition, earlier?.params ?? params);
    this.#repeat = new RepeatForm(ui, definition);
    this.#format = earlier?.options.format ?? "xlsx";
  }

  /**
   * @param {Submitter} submitter
   * @returns {Step}
   */
  view({ submit, schedule, busy, problem }) {
    const { t, connection } = this.#ui;
    /** @param {Event} event */
    const launch = (event) => {
      event.preventDefault();
      const params = !busy && this.#params.read();
      if (!params) return;
      const options = this.#exports ? { format: this.#format, locale: fileLocale(connection) } : undefined;
      const times = this.#repeat.isOn && this.#repeat.read();
      if (times) schedule({ params, options, ...times });
      else if (!this.#repeat.isOn) submit({ params, options });
    };
    const formats = select(this.#format, [["xlsx", t("format.xlsx")], ["csv", t("format.csv")]], (format) => (this.#format = format), { name: "format" });
    return {
      body: h(
        "form.stack",
        { id: "launch", novalidate: true, onsubmit: launch },
        this.#params.view(this.#exports && field(t("control.format"), formats)) || h("p", {}, t("launch.noParams")),
        this.#repeat.view(),
        problem,
      ),
      footer: button(t(this.#repeat.isOn ? "repeat.save" : this.#exports ? "launch.EXPORT" : "launch.start"), launch, { look: "primary", busy, props: { type: "submit", form: "launch" } }),
    };
  }
}
