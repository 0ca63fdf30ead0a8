// When a schedule runs: as a form has it, as a cron expression, and in words.

/** @import { Locale } from "../core/locale.js" */

/**
 * @typedef {object} Times
 * @property {"hourly" | "daily" | "weekly" | "monthly"} repeat
 * @property {string} time Such as "07:00". Only its minutes count for an hourly one.
 * @property {Weekday[]} weekdays
 * @property {string} day Of the month: a number, or "L" for the last.
 */
/** @typedef {typeof weekdays[number]} Weekday */

export const weekdays = /** @type {const} */ (["MON", "TUE", "WED", "THU", "FRI", "SAT", "SUN"]);

/** @type {Record<string, string>} */
const shorthands = { "@hourly": "0 * * * *", "@daily": "0 0 * * *", "@midnight": "0 0 * * *", "@weekly": "0 0 * * 0", "@monthly": "0 0 1 * *" };

export const browserZone = () => Intl.DateTimeFormat().resolvedOptions().timeZone;

/** @param {Times} times */
export function cronOf({ repeat, time, weekdays: chosen, day }) {
  const [hour, minute] = time.split(":").map(Number);
  return [minute, repeat === "hourly" ? "*" : hour, repeat === "monthly" ? day : "*", "*", repeat === "weekly" ? chosen.join() : "*"].join(" ");
}

/**
 * @param {string} cron
 * @returns {Times | undefined} Undefined where it says more than the form can.
 */
function timesOf(cron) {
  const [, minute, hour, day, days] = /^(\d+) (\d+|\*) (\d+|L|\*) \* (\S+)$/.exec((shorthands[cron] ?? cron).toUpperCase()) ?? [];
  const chosen = days === "*" ? [] : days && weekdaysOf(days);
  if (!chosen || [hour === "*", day !== "*", days !== "*"].filter(Boolean).length > 1) return undefined;
  const repeat = hour === "*" ? "hourly" : day !== "*" ? "monthly" : chosen.length % 7 ? "weekly" : "daily";
  return { repeat, time: `${Number(hour) || 0}:${minute}`, weekdays: chosen, day };
}

/** @param {string} field Such as "MON-FRI" or "0,6". */
function weekdaysOf(field) {
  /** @param {string} day Sunday is 0 or 7. */
  const number = (day) => (/^[0-7]$/.test(day) ? Number(day) : ["SUN", ...weekdays].indexOf(day));
  const ranges = field.split(",").map((range) => range.split("-").map(number));
  if (ranges.some(([from, to = from]) => from < 0 || to < from)) return undefined;
  return weekdays.filter((_, index) => ranges.some(([from, to = from]) => [index + 1, (index + 1) % 7].some((day) => from <= day && day <= to)));
}

/**
 * @param {Locale} locale
 * @param {string} cron
 * @param {string} zone Named unless it is the browser's.
 */
export function timesText(locale, cron, zone) {
  const { t } = locale;
  const [interval, hours = 0, minutes = 0] = /^@every (?:(\d+)h)?(?:(\d+)m)?(?:0s)?$/.exec(cron) ?? [];
  if (interval) return t("times.interval", { time: locale.duration(Number(hours) * 3600 + Number(minutes) * 60) });
  const times = timesOf(cron);
  if (!times) return t("times.custom");
  const [hour, minute] = times.time.split(":").map(Number);
  const time = new Date(Date.UTC(2001, 0, 1, hour, minute)).toLocaleTimeString(locale.tag, { timeStyle: "short", timeZone: "UTC" });
  const days = new Intl.ListFormat(locale.tag).format(times.weekdays.map((day) => t(`every.${day}`)));
  // Spanish has another article for one o'clock.
  const at = t("times.at", { time, count: parseInt(time) });
  const isWorkweek = times.weekdays.join() === weekdays.slice(0, 5).join();
  const pattern = times.day === "L" ? "lastDay" : isWorkweek ? "workweek" : times.repeat;
  const text = t(`times.${pattern}`, { at, days, minute, day: Number(times.day) });
  return zone === browserZone() ? text : `${text} (${zone})`;
}
