import { apiPath } from "../api/client.js";
import { Launcher } from "../api/launcher.js";
import { h } from "../core/dom.js";
import { Remote, isOutage } from "../core/remote.js";
import { noOverlay } from "../core/router.js";
import { every } from "../core/timing.js";
import { button, field, modal, placeholder, select, singleClick } from "../core/widgets.js";
import { dotted } from "../tasks/wording.js";
import { scheduleCard } from "./card.js";
import { timesText } from "./times.js";

/** @import { Page, Schedule } from "../api/types.js" */
/** @import { Context } from "../core/context.js" */
/** @typedef {"pause" | "run" | "delete"} Action */

const PAGE_SIZE = 25;
// No event tells of a time that was skipped, or of a pause.
const REFRESH_INTERVAL = 10_000;

/** The schedules that the user can see or, where the route names one, that one. */
export class SchedulePanel {
  #ui;
  #launcher;
  /** @type {Remote<Page<Schedule>>} */
  #page;
  /** @type {Remote<void>} */
  #request;
  /** @type {{ id: string, action: Action } | undefined} */
  #requested;
  /** @type {Schedule | undefined} */
  #deleting;
  #shown = "";
  #scope = "";
  /** @type {string[]} The cursors that led to this page. */
  #cursors = [];

  /** @param {Context} ui */
  constructor(ui) {
    this.#ui = ui;
    this.#launcher = new Launcher(ui.connection);
    this.#page = new Remote(ui);
    this.#request = new Remote(ui);
    ui.on("refresh", () => {
      if (isOutage(this.#request.error)) this.#request.clear();
      this.#load();
    });
    every(REFRESH_INTERVAL, ui.signal, () => !document.hidden && this.#load());
  }

  /** Shows what the route names. */
  follow() {
    const { schedule } = this.#ui.router.route;
    if (schedule === this.#shown) return;
    this.#shown = schedule;
    this.#deleting = undefined;
    this.#request.clear();
    this.#page.clear();
    this.#turn(this.#scope, []);
    if (schedule) this.#ui.focus("dialog h2");
  }

  view() {
    if (!this.#shown) return undefined;
    const { t, router, connection } = this.#ui;
    const admin = connection.user?.admin;
    /** @type {[string, string][]} */
    const scopes = [["", t(admin ? "filter.all" : "schedule.mine")], ["shared", t("filter.shared")]];
    if (admin) scopes.splice(1, 0, ["own", t("schedule.mine")]);
    return [
      modal(
        { title: t("schedule.title"), shape: "drawer", closeLabel: t("action.close"), close: () => router.go(noOverlay), step: this.#shown },
        this.#shown === "all"
          ? h("div.fields.roomy", {}, field(t("schedule.show"), select(this.#scope, scopes, (scope) => this.#turn(scope, []), { name: "schedules" })))
          : h("p", {}, h("a", router.link({ schedule: "all" }), t("schedule.all"))),
        this.#page.value && this.#ui.problem(this.#page.error),
        this.#page.view((page) => this.#list(page)),
      ),
      this.#deleting && this.#confirmation(this.#deleting),
    ];
  }

  /** @param {Page<Schedule>} page */
  #list({ items, next_cursor: next }) {
    const { t } = this.#ui;
    const cursors = this.#cursors;
    return [
      items.length > 0
        ? h("ul.stack", {}, items.map((schedule) => scheduleCard(this.#ui, schedule, this.#controls(schedule))))
        : placeholder("clock", t("schedule.none"), t("schedule.noneHint")),
      (next || cursors.length > 0) &&
        h(
          "nav.cluster.spread",
          { "aria-label": t("schedule.title") },
          button(t("pager.newer"), () => this.#turn(this.#scope, cursors.slice(0, -1)), { icon: "previous", blocked: cursors.length === 0 }),
          button(t("pager.older"), () => this.#turn(this.#scope, [...cursors, next ?? ""]), { icon: "next", blocked: !next }),
        ),
    ];
  }

  /** @param {Schedule} schedule */
  #controls(schedule) {
    const ui = this.#ui;
    const { t, client } = ui;
    const { id, paused } = schedule;
    if (schedule.read_only) return undefined;
    const requested = this.#requested?.id === id && this.#requested.action;
    /** @param {Action} action */
    const state = (action) => ({ busy: this.#request.loading && requested === action, blocked: this.#request.loading });
    const pause = () => client.json(apiPath("schedules", id), { method: "PATCH", json: { paused: !paused } });
    const run = async () => ui.emit("task-launched", { task: ui.connection.changed(await this.#launcher.post(apiPath("schedules", id, "run"))) });
    return [
      h(
        "div.cluster",
        {},
        button(t("schedule.run"), singleClick(() => this.#send(id, "run", run)), { icon: "process", ...state("run") }),
        button(t(paused ? "command.resume" : "command.pause"), singleClick(() => this.#send(id, "pause", pause)), { icon: paused ? "resume" : "pause", ...state("pause") }),
        !schedule.declared && button(t("action.delete"), () => this.#confirm(schedule), { icon: "remove", look: "quiet", ...state("delete") }),
      ),
      requested && ui.problem(this.#request.error),
    ];
  }

  /** @param {Schedule} schedule */
  #confirmation({ id, title, cron, time_zone: zone }) {
    const { t, locale, client, router, focus } = this.#ui;
    const close = () => this.#confirm(undefined);
    const remove = () => {
      close();
      this.#send(id, "delete", async () => {
        await client.json(apiPath("schedules", id), { method: "DELETE" });
        if (this.#shown === id) router.go({ schedule: "all" }, { replace: true });
        focus("dialog h2");
      });
    };
    const footer = [button(t("schedule.keep"), close, { props: { autofocus: true } }), button(t("action.delete"), remove, { look: "destructive" })];
    const subtitle = dotted(title, timesText(locale, cron, zone));
    return modal({ title: t("schedule.confirm"), subtitle, shape: "narrow", closeLabel: t("action.close"), close, footer }, h("p", {}, t("schedule.confirmHint")));
  }

  /** @param {Schedule | undefined} schedule */
  #confirm(schedule) {
    this.#deleting = schedule;
    this.#ui.update();
  }

  /**
   * @param {string} id
   * @param {Action} action
   * @param {() => Promise<unknown>} request
   */
  #send(id, action, request) {
    this.#requested = { id, action };
    this.#request.clear();
    this.#request.load(async () => {
      await request();
      // The buttons wait until the card shows what came of it.
      await this.#load();
    });
  }

  /**
   * @param {string} scope
   * @param {string[]} cursors
   */
  #turn(scope, cursors) {
    [this.#scope, this.#cursors] = [scope, cursors];
    this.#load();
  }

  async #load() {
    const { client } = this.#ui;
    const id = this.#shown;
    const query = { scope: this.#scope, cursor: this.#cursors.at(-1), limit: PAGE_SIZE };
    if (id === "all") await this.#page.load(() => client.json("schedules", { query }));
    else if (id) await this.#page.load(async () => ({ items: [await client.json(apiPath("schedules", id))], next_cursor: null }));
  }
}
