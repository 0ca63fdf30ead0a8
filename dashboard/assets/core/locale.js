import { Catalog, languages } from "./catalogs.js";

/** @import en from "../messages/en.js" */
/** @import { Language } from "./catalogs.js" */
/** @typedef {keyof typeof en} MessageKey */
/** @typedef {string | Partial<Record<Intl.LDMLPluralRule, string>> & { other: string }} Message */
/** @typedef {Record<MessageKey, Message>} Messages */

/** @type {Intl.DateTimeFormatOptions} Some regions' medium style is 4/05/2026, which can be read in two ways. */
const dayInWords = { year: "numeric", month: "short", day: "numeric" };

/** @param {string | null | undefined} tag */
function parse(tag) {
  try {
    return tag ? [new Intl.Locale(tag.replaceAll("_", "-"))] : [];
  } catch {
    return []; // a token or a host page may hold anything
  }
}

/** Messages, numbers and dates in one language. */
export class Locale {
  // Intl's objects are slow to make, and the first requests must not wait for them.
  /** @type {Intl.PluralRules | undefined} */
  #plurals;
  /** @type {Intl.NumberFormat | undefined} */
  #numbers;
  /** @type {Map<string, Intl.DateTimeFormat>} */
  #dateFormats = new Map();

  /**
   * Speaks the first of the tags that it can, with the regional formats of the
   * first tag that names a region for that language.
   * @param {(string | null | undefined)[]} preferred
   */
  constructor(preferred) {
    const tags = preferred.flatMap(parse);
    this.language = /** @type {Language} */ (tags.find((tag) => Object.hasOwn(languages, tag.language))?.language ?? "en");
    this.tag = tags.find((tag) => tag.language === this.language && tag.region)?.baseName ?? this.language;
    this.catalog = Catalog.of(this.language);
  }

  get decimalMark() {
    return this.number(0.5).replace(/\p{Nd}/gu, "");
  }

  /**
   * Fills in a message's {placeholders}. The value named count picks the plural.
   * @param {MessageKey} key
   * @param {Record<string, string | number>} [values]
   */
  t = (key, values = {}) => {
    const message = this.catalog.messages?.[key] ?? "";
    const text = typeof message === "string" ? message : (message[(this.#plurals ??= new Intl.PluralRules(this.tag)).select(Number(values.count))] ?? message.other);
    return text.replace(/\{(\w+)\}/g, (_, name) => {
      const value = values[name];
      return typeof value === "number" ? this.number(value) : value;
    });
  };

  /**
   * Where a message of the center names a file option in backticks, names its control instead.
   * @param {string} message
   */
  withControlNames(message) {
    // A parameter's name, in brackets after its label, is for the command line.
    return message.replace(/ \(`\w+`\)/g, "").replace(/`(\w+)`/g, (written, name) => {
      const key = /** @type {MessageKey} */ (`control.${name}`);
      return this.catalog.messages?.[key] ? this.t("text.quoted", { text: this.t(key) }) : written;
    });
  }

  /** @param {number} value */
  number(value) {
    return (this.#numbers ??= new Intl.NumberFormat(this.tag)).format(value);
  }

  /** @param {number} fraction Rounded down, so that 100% means done. */
  percent(fraction) {
    return (Math.floor(fraction * 100) / 100).toLocaleString(this.tag, { style: "percent" });
  }

  /** @param {number} size */
  bytes(size) {
    const units = ["kilobyte", "megabyte", "gigabyte"];
    const power = Math.min(Math.max(Math.floor(Math.log10(size) / 3), 1), units.length);
    return this.#unit(size && Math.max(size / 1000 ** power, 0.1), units[power - 1], 1);
  }

  /** @param {number} seconds */
  duration(seconds) {
    if (seconds < 1) return this.#unit(seconds * 1000, "millisecond");
    if (seconds < 10) return this.#unit(seconds, "second", 1);
    const whole = Math.round(seconds);
    if (whole < 60) return this.#unit(whole, "second");
    const [large, small, size] = whole < 3600 ? ["minute", "second", 60] : ["hour", "minute", 3600];
    const rest = Math.floor(((whole % size) * 60) / size);
    return this.#unit(Math.floor(whole / size), large) + (rest ? ` ${this.#unit(rest, small)}` : "");
  }

  /**
   * A moment as briefly as it stays clear: "Today, 14:05", "3 Oct, 09:12".
   * @param {string} instant
   */
  moment(instant) {
    const date = new Date(instant);
    if (date.toDateString() === new Date().toDateString()) {
      return this.t("time.today", { time: this.#date(date, { timeStyle: "short" }) });
    }
    return this.dayAndTime(instant);
  }

  /** @param {string} instant */
  dayAndTime(instant) {
    const date = new Date(instant);
    const year = date.getFullYear() === new Date().getFullYear() ? undefined : "numeric";
    return this.#date(date, { year, month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });
  }

  /** @param {string} instant */
  dateTime(instant) {
    return this.#date(new Date(instant), { ...dayInWords, hour: "numeric", minute: "2-digit", second: "2-digit" });
  }

  /** @param {string} instant */
  time(instant) {
    return this.#date(new Date(instant), { timeStyle: "medium" });
  }

  /** @param {string} instant */
  day(instant) {
    return this.#date(new Date(instant), dayInWords);
  }

  /**
   * @param {Date} date
   * @param {Intl.DateTimeFormatOptions} options
   */
  #date(date, options) {
    const key = JSON.stringify(options);
    const format = this.#dateFormats.get(key) ?? new Intl.DateTimeFormat(this.tag, options);
    this.#dateFormats.set(key, format);
    return format.format(date);
  }

  /**
   * @param {number} value
   * @param {string} unit
   */
  #unit(value, unit, maximumFractionDigits = 0) {
    return value.toLocaleString(this.tag, { style: "unit", unit, maximumFractionDigits });
  }
}
