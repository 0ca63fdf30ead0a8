import { h } from "../core/dom.js";
import { banner, field, select } from "../core/widgets.js";
import { browserZone, cronOf, timesText, weekdays } from "./times.js";

/** @import { Definition } from "../api/types.js" */
/** @import { Context } from "../core/context.js" */
/** @import { Child, Props } from "../core/dom.js" */
/** @import { Times } from "./times.js" */

const repeats = /** @type {const} */ (["hourly", "daily", "weekly", "monthly"]);
// A later day would leave months out.
const DAYS_IN_EVERY_MONTH = 28;

/** The part of a launch form that makes a schedule of it. */
export class RepeatForm {
  isOn = false;
  #ui;
  #roles;
  #zone;
  /** @type {Times} */
  #times = { repeat: "weekly", time: "07:00", weekdays: ["MON"], day: "1" };
  #minute = "00";
  /** @type {string[]} */
  #sharedWith = [];

  /**
   * @param {Context} ui
   * @param {Definition} definition
   */
  constructor(ui, definition) {
    this.#ui = ui;
    this.#roles = definition.roles;
    this.#zone = ui.connection.user?.time_zone || browserZone();
  }

  /** Returns the schedule's own fields, or else moves the focus to what is missing. */
  read() {
    const cron = this.#cron;
    if (cron) return { cron, time_zone: this.#zone, shared_with: this.#sharedWith };
    this.#ui.focus("[aria-invalid=true]");
    return undefined;
  }

  view() {
    const { t, locale, update } = this.#ui;
    /** @param {string} value */
    const choose = (value) => {
      const repeat = repeats.find((name) => name === value);
      this.isOn = Boolean(repeat);
      if (repeat) this.#times.repeat = repeat;
      update();
    };
    /** @type {[string, string][]} */
    const choices = repeats.map((name) => [name, t(`repeat.${name}`)]);
    const howOften = field(t("repeat.title"), select(this.isOn ? this.#times.repeat : "", [["", t("repeat.never")], ...choices], choose, { name: "schedule.repeat" }));
    const cron = this.#cron;
    return h(
      "div.repeat.stack",
      {},
      h("div.params", {}, howOften, this.isOn && this.#when()),
      this.isOn && [
        this.#roles.length > 0 && h("fieldset", {}, h("legend", {}, t("sharing.title")), this.#roles.map((role) => this.#roleBox(role)), h("p.small.muted", {}, t("repeat.sharingHint"))),
        cron && banner("info", h("p", {}, h("strong", {}, timesText(locale, cron, this.#zone))), h("p", {}, t("repeat.hint"))),
      ],
    );
  }

  get #cron() {
    const times = this.#times;
    if (times.repeat === "hourly") return cronOf({ ...times, time: `00:${this.#minute}` });
    return times.time && (times.repeat !== "weekly" || times.weekdays.length > 0) ? cronOf(times) : undefined;
  }

  /** @returns {Child} */
  #when() {
    const { t, update } = this.#ui;
    const { repeat, time, day } = this.#times;
    if (repeat === "hourly") {
      const minutes = Array.from({ length: 12 }, (_, index) => String(index * 5).padStart(2, "0"));
      /** @param {string} minute */
      const choose = (minute) => {
        this.#minute = minute;
        update();
      };
      return field(t("repeat.minute"), select(this.#minute, minutes.map((minute) => [minute, minute]), choose, { name: "schedule.minute" }));
    }
    /** @type {[string, string][]} */
    const days = Array.from({ length: DAYS_IN_EVERY_MONTH }, (_, index) => [String(index + 1), String(index + 1)]);
    const input = h("input", { type: "time", name: "schedule.time", value: time, oninput: (event) => this.#set({ time: event.target.value }), ...invalid(!time, "no-time") });
    return [
      h("div.field", {}, field(t("repeat.time"), input), !time && h("p.small.danger.toned", { id: "no-time" }, t("form.required"))),
      repeat === "monthly" && field(t("repeat.day"), select(day, [...days, ["L", t("repeat.lastDay")]], (chosen) => this.#set({ day: chosen }), { name: "schedule.day" })),
      repeat === "weekly" && this.#weekdayBoxes(),
    ];
  }

  #weekdayBoxes() {
    const { t, locale } = this.#ui;
    const chosen = this.#times.weekdays;
    const boxes = weekdays.map((day, index) => {
      // 1 January 2001 was a Monday.
      const name = new Date(2001, 0, 1 + index).toLocaleDateString(locale.tag, { weekday: "long" });
      const oninput = () => this.#set({ weekdays: weekdays.filter((other) => chosen.includes(other) !== (other === day)) });
      return h("label.check", {}, h("input", { type: "checkbox", checked: chosen.includes(day), oninput, ...invalid(chosen.length === 0, "no-weekday") }), name);
    });
    return h(
      "fieldset.whole",
      {},
      h("legend", {}, t("repeat.weekdays")),
      h("div.weekdays", {}, boxes),
      chosen.length === 0 && h("p.small.danger.toned", { id: "no-weekday" }, t("repeat.noWeekday")),
    );
  }

  /** @param {string} role */
  #roleBox(role) {
    const { t, update } = this.#ui;
    const shared = this.#sharedWith.includes(role);
    const oninput = () => {
      this.#sharedWith = shared ? this.#sharedWith.filter((other) => other !== role) : [...this.#sharedWith, role];
      update();
    };
    return h("label.check", {}, h("input", { type: "checkbox", checked: shared, oninput }), t("sharing.role", { role }));
  }

  /** @param {Partial<Times>} change */
  #set(change) {
    Object.assign(this.#times, change);
    this.#ui.update();
  }
}

/** @type {(isInvalid: boolean, messageId: string) => Props} */
const invalid = (isInvalid, messageId) => (isInvalid ? { "aria-invalid": true, "aria-describedby": messageId } : {});
