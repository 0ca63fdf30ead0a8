/**
 * A value as its user would write it. A month in words shows a wrong date order at once.
 * @param {import("../core/locale.js").Locale} locale
 * @param {string} type
 * @param {string | null} value
 */
export function localValue(locale, type, value) {
  if (!value) return undefined;
  // A cell that cannot be read comes as it was written, and stays so.
  if (type === "decimal" && /^-?\d+\.\d+$/.test(value)) return value.replace(".", locale.decimalMark);
  if (type === "boolean" && ["true", "false"].includes(value)) return locale.t(value === "true" ? "value.yes" : "value.no");
  const [, day, time = ""] = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d:\d\d).*)?$/.exec(value) ?? [];
  const isDate = (type === "date" || type === "timestamp") && new Date(day).toJSON()?.startsWith(day);
  return isDate ? `${locale.day(`${day}T00:00`)} ${time}`.trim() : value;
}
