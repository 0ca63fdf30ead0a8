// What an import assumed about its file.

import { h } from "../core/dom.js";
import { banner } from "../core/widgets.js";

/** @import { Task, Warning } from "../api/types.js" */
/** @import { Context } from "../core/context.js" */

/**
 * @param {Context} ui
 * @param {Warning[]} warnings
 */
const paragraphs = ({ locale }, warnings) => warnings.map(({ message }) => h("p.prose", {}, locale.withControlNames(message)));

/**
 * Those of a preview that one option changes or, given "", that none does.
 * @param {Context} ui
 * @param {Warning[]} warnings
 * @param {string} option
 */
export function optionWarnings(ui, warnings, option) {
  const own = warnings.filter((warning) => warning.option === option);
  return own.length > 0 && banner("warning", paragraphs(ui, own));
}

/**
 * @param {Context} ui
 * @param {Task} task
 */
export const taskWarnings = (ui, { warnings }) => warnings.length > 0 && banner("warning", h("strong", {}, ui.t("detail.warnings")), paragraphs(ui, warnings));
