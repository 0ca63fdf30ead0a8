// What a form needs of a JSON Schema: which control edits a value, and how the
// text typed into it becomes that value.

/** @import { Locale } from "../core/locale.js" */

/**
 * @typedef {object} Schema
 * @property {string | string[]} [type]
 * @property {string} [title]
 * @property {string} [description]
 * @property {string} [format]
 * @property {string} [pattern]
 * @property {unknown} [default]
 * @property {unknown[]} [examples]
 * @property {unknown[]} [enum]
 * @property {number} [minimum]
 * @property {number} [maximum]
 * @property {number} [minLength]
 * @property {number} [maxLength]
 * @property {Record<string, Schema>} [properties]
 * @property {string[]} [required]
 * @property {Schema} [items]
 * @property {string} [$ref]
 * @property {Record<string, Schema>} [$defs]
 */

/**
 * What has been typed: text for a control, a boolean for a checkbox, and lists
 * and records of those.
 * @typedef {any} Draft
 */

/** The draft of a date that is half typed, which its control reports as empty. */
export const PARTIAL_DATE = Symbol("partial date");

/**
 * The parameters' own schema. That of a recursive type is behind a reference.
 * @param {Schema} schema
 */
export function rootOf(schema) {
  return schema.$defs?.[schema.$ref?.split("/").at(-1) ?? ""] ?? schema;
}

/** @param {Schema} schema */
export function controlFor(schema) {
  if (schema.enum) return "choice";
  // A decimal may be given as text, which keeps it exact.
  if (Array.isArray(schema.type)) return schema.type.includes("number") ? "decimal" : "json";
  switch (schema.type) {
    case "boolean":
    case "integer":
    case "number":
      return schema.type;
    case "string":
      return schema.format === "date" || schema.format === "date-time" ? schema.format : "text";
    case "array":
      return schema.items?.enum ? "choices" : "list";
    default:
      return schema.properties ? "group" : "json";
  }
}

/**
 * The draft that shows a value, or else the schema's default.
 * @param {Schema} schema
 * @param {any} given
 * @param {Locale} locale
 * @returns {Draft}
 */
export function draftOf(schema, given, locale) {
  const value = given ?? schema.default;
  const control = controlFor(schema);
  switch (control) {
    case "group":
      return Object.fromEntries(
        Object.entries(schema.properties ?? {}).map(([name, property]) => [name, draftOf(property, value?.[name], locale)]),
      );
    case "list":
    case "choices":
      return Array.isArray(value) ? value.map((item) => draftOf(schema.items ?? {}, item, locale)) : [];
    case "boolean":
      return Boolean(value);
  }
  if (value == null) return "";
  switch (control) {
    case "json":
      return JSON.stringify(value);
    case "number":
    case "decimal":
      return String(value).replace(".", locale.decimalMark);
    case "date-time": {
      const date = new Date(value);
      return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toJSON()?.slice(0, 16) ?? "";
    }
    default:
      return String(value);
  }
}

/** @param {Draft} draft @returns {boolean} */
const isBlank = (draft) => (typeof draft === "object" ? Object.values(draft).every(isBlank) : !draft);

/**
 * Turns a draft into parameters. The center validates them again.
 * @param {Schema} root
 * @param {Draft} rootDraft
 * @param {Locale} locale
 * @returns {{ value: Record<string, unknown>, errors: Map<string, string> }} Errors are by dotted path.
 */
export function readDraft(root, rootDraft, locale) {
  /** @type {Map<string, string>} */
  const errors = new Map();

  /** @type {(schema: Schema, draft: Draft, path: string[], required: boolean) => any} */
  const read = (schema, draft, path, required) => {
    const control = controlFor(schema);
    if (control === "boolean") return draft;
    if (control === "group") {
      if (!required && isBlank(draft) && isBlank(draftOf(schema, undefined, locale))) return undefined;
      const entries = Object.entries(schema.properties ?? {});
      return Object.fromEntries(
        entries.map(([name, property]) => [name, read(property, draft[name], [...path, name], !!schema.required?.includes(name))]),
      );
    }
    if (draft === PARTIAL_DATE) {
      errors.set(path.join("."), locale.t("form.date"));
      return undefined;
    }
    if ((typeof draft === "string" ? draft.trim() : draft).length === 0) {
      if (required) errors.set(path.join("."), locale.t("form.required"));
      return undefined;
    }
    if (Array.isArray(draft)) return draft.map((item, index) => read(schema.items ?? {}, item, [...path, String(index)], true));
    const { value, error } = readText(schema, control === "choice" ? draft : draft.trim(), locale);
    if (error) errors.set(path.join("."), error);
    return value;
  };
  return { value: root.properties ? read(root, rootDraft, [], true) : {}, errors };
}

/**
 * @param {Schema} schema
 * @param {string} text
 * @param {Locale} locale
 * @returns {{ value?: unknown, error?: string }}
 */
function readText(schema, text, locale) {
  const { t } = locale;
  switch (controlFor(schema)) {
    case "choice":
      return { value: schema.enum?.find((choice) => String(choice) === text) ?? text };
    case "integer":
    case "number":
    case "decimal":
      return readNumber(schema, text, locale);
    case "date-time":
      return { value: new Date(text).toJSON() };
    case "json":
      try {
        return { value: JSON.parse(text) };
      } catch {
        return { error: t("form.json") };
      }
  }
  const { length } = [...text];
  if (length < (schema.minLength ?? 0)) return { error: t("form.minLength", { count: schema.minLength ?? 0 }) };
  if (length > (schema.maxLength ?? length)) return { error: t("form.maxLength", { count: schema.maxLength ?? 0 }) };
  if (!fits(text, schema.pattern)) {
    const example = schema.examples?.[0];
    return { error: example ? t("form.patternLike", { example: String(example) }) : t("form.pattern", { pattern: schema.pattern ?? "" }) };
  }
  return { value: text };
}

/**
 * Takes the locale's decimal mark alone: "1.500" could mean two things.
 * @param {Schema} schema
 * @param {string} text
 * @param {Locale} locale
 */
function readNumber(schema, text, locale) {
  const { t } = locale;
  const control = controlFor(schema);
  const mark = locale.decimalMark;
  const compact = text.replace(/\s/g, "");
  const plain = compact.replace(mark, ".");
  const value = Number(plain);
  if (control === "integer") {
    if (!/^-?\d+$/.test(compact) || !Number.isSafeInteger(value)) return { error: t("form.integer") };
  } else if (!new RegExp(`^-?\\d+([${mark}]\\d+)?$`).test(compact)) {
    return { error: t("form.number", { example: `1234${mark}5` }) };
  }
  if (value < (schema.minimum ?? value)) return { error: t("form.minimum", { limit: schema.minimum ?? 0 }) };
  if (value > (schema.maximum ?? value)) return { error: t("form.maximum", { limit: schema.maximum ?? 0 }) };
  return { value: control === "decimal" ? plain : value };
}

/**
 * @param {string} text
 * @param {string} [pattern]
 */
function fits(text, pattern = "") {
  try {
    return new RegExp(pattern, "u").test(text);
  } catch {
    return true; // Go's syntax, which only the center can check
  }
}
