import { h } from "../core/dom.js";
import { field, select } from "../core/widgets.js";
import { optionWarnings } from "../tasks/warnings.js";

/** @import { Options, Preview } from "../api/types.js" */
/** @import { Context } from "../core/context.js" */
/** @typedef {"sheet" | "encoding" | "delimiter" | "header_row" | "decimal" | "date_order" | "strip_apostrophes"} Name */

const HEADER_ROWS = 30;

/** @type {Record<string, Name>} */
const cures = {
  bad_encoding: "encoding",
  ambiguous_decimal: "decimal",
  ambiguous_date: "date_order",
  header_not_found: "header_row",
  header_unknown: "header_row",
  sheet_not_found: "sheet",
};

/** @param {Preview | undefined} preview */
export const optionAtFault = (preview) => cures[preview?.problem?.code ?? ""];

/**
 * What still holds of a mapping once an option changes.
 * @param {Name} name
 * @param {Options["mapping"]} mapping
 * @param {string[]} headers As they read before the change.
 */
function mappingAfter(name, mapping, headers) {
  if (["sheet", "delimiter", "header_row"].includes(name)) return undefined;
  if (name !== "encoding" || !mapping) return mapping;
  // In another encoding, a header with accents is spelt differently, but keeps its place.
  /** @param {string | number | null} column */
  const kept = (column) => (typeof column === "string" && /\P{ASCII}/u.test(column) && headers.indexOf(column) + 1) || column;
  return Object.fromEntries(Object.entries(mapping).map(([key, column]) => [key, kept(column)]));
}

/**
 * @param {Name} name
 * @param {string} text As its control has it.
 */
const valueOf = (name, text) => (name === "header_row" ? Number(text) : name === "strip_apostrophes" || text);

/**
 * The options that say how a file is read. Each shows what was found by itself.
 * @param {Context} ui
 * @param {Preview} preview
 * @param {Options} chosen
 * @param {(options: Options) => void} change
 */
export function readingOptions(ui, preview, chosen, change) {
  const { t } = ui;
  const { options: resolved, sheets } = preview;
  /**
   * @param {Name} name
   * @param {[string, string][]} choices
   * @param {string} [unset] What it is called while it is not set.
   */
  const option = (name, choices, unset = t("option.automatic")) => {
    const value = String(chosen[name] ?? "");
    const found = !value && choices.find(([choice]) => choice.toLowerCase() === String(resolved[name]).toLowerCase());
    if (value && !choices.some(([choice]) => choice === value)) choices.push([value, value]);
    /** @param {string} text */
    const choose = (text) =>
      change({ ...chosen, mapping: mappingAfter(name, chosen.mapping, preview.headers), [name]: text === "" ? undefined : valueOf(name, text) });
    const automatic = found ? t("option.found", { value: found[1] }) : unset;
    const control = field(t(`control.${name}`), select(value, [["", automatic], ...choices], choose, { name, "aria-invalid": name === optionAtFault(preview) }));
    const warnings = optionWarnings(ui, preview.warnings, name);
    return h("div", { key: name, class: warnings && "warned" }, control, warnings);
  };
  /** @type {[string, string][]} */
  const headerRows = Array.from({ length: HEADER_ROWS }, (_, index) => [String(index + 1), t("option.row", { row: index + 1 })]);
  const isWorkbook = resolved.format === "xlsx" || sheets.length > 0;
  return h(
    "div.fields.roomy",
    {},
    isWorkbook
      ? option("sheet", sheets.map((sheet) => [sheet, sheet]))
      : [
          option("encoding", [
            ["utf-8", "UTF-8"],
            ["windows-1252", `${t("encoding.western")} (Windows-1252)`],
            ["windows-1251", `${t("encoding.cyrillic")} (Windows-1251)`],
            ["windows-1250", `${t("encoding.central")} (Windows-1250)`],
            ["macintosh", `${t("encoding.western")} (Mac)`],
            ["koi8-r", `${t("encoding.cyrillic")} (KOI8-R)`],
            ["ibm866", `${t("encoding.cyrillic")} (DOS 866)`],
            ["utf-16le", "UTF-16"],
          ]),
          option("delimiter", [[",", t("mark.comma")], [";", t("mark.semicolon")], ["\t", t("mark.tab")], ["|", t("mark.pipe")]]),
        ],
    option("header_row", [["0", t("option.noHeader")], ...headerRows]),
    option("decimal", [[".", `${t("mark.point")} (1234.56)`], [",", `${t("mark.comma")} (1234,56)`]]),
    option("date_order", [["dmy", t("order.dmy")], ["mdy", t("order.mdy")], ["ymd", t("order.ymd")]]),
    option("strip_apostrophes", [["true", t("option.strip")]], t("option.keep")),
  );
}
