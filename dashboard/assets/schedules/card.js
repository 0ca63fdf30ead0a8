import { h } from "../core/dom.js";
import { icon } from "../core/icons.js";
import { banner } from "../core/widgets.js";
import { kindIcons, statusPill } from "../tasks/parts.js";
import { dotted, nameOf } from "../tasks/wording.js";
import { timesText } from "./times.js";

/** @import { DueTime, Schedule } from "../api/types.js" */
/** @import { Context } from "../core/context.js" */
/** @import { Child } from "../core/dom.js" */

/**
 * A schedule: what it launches and when, and how its last times went.
 * @param {Context} ui
 * @param {Schedule} schedule
 * @param {Child} controls
 */
export function scheduleCard(ui, schedule, controls) {
  const { t, locale, connection } = ui;
  const { paused_reason: reason, next_at: next, created_by: by, shared_with: roles, recent: [last, ...earlier] } = schedule;
  const about = dotted(
    schedule.main_parameter,
    schedule.subject,
    schedule.options.format?.toUpperCase(),
    schedule.declared ? t("schedule.declared") : by.id !== connection.user?.id && nameOf(by),
    roles.length > 0 && t("sharing.with", { roles: roles.join(", ") }),
  );
  return h(
    "li.schedule.card.padded.stack",
    { key: schedule.id },
    h(
      "div.schedule-head",
      {},
      h("span.emblem", { class: schedule.paused ? "neutral" : "info" }, icon(kindIcons[schedule.kind])),
      h("div.grow", {}, h("h3", {}, schedule.title), h("p", {}, timesText(locale, schedule.cron, schedule.time_zone)), about && h("p.small.muted", {}, about)),
    ),
    schedule.paused && banner(reason?.code === "requested" ? "neutral" : "warning", reason?.code !== "requested" && h("strong", {}, t("schedule.paused")), reason?.message),
    h(
      "dl.facts",
      {},
      next && h("div", {}, h("dt", {}, t("schedule.next")), h("dd", {}, locale.moment(next))),
      h("div", {}, h("dt", {}, t("schedule.last")), h("dd", {}, last ? dueTime(ui, last) : t("schedule.notYet"))),
    ),
    earlier.length > 0 && h("details", {}, h("summary.small", {}, t("schedule.earlier")), h("ul.stack.tight", {}, earlier.map((due) => h("li", {}, dueTime(ui, due))))),
    controls,
  );
}

/**
 * @param {Context} ui
 * @param {DueTime} due
 */
function dueTime(ui, { scheduled_for: at, manual, task_id: id, status, skipped }) {
  const { t, locale } = ui;
  return h(
    "div.cluster",
    {},
    id ? h("a", ui.taskLink(id), locale.moment(at)) : locale.moment(at),
    status ? statusPill(locale, { status }) : skipped?.code !== "task_gone" && h("span.pill.warning", {}, icon("warning"), t("schedule.skipped")),
    (manual || skipped) && h("span.small.muted", {}, dotted(manual && t("schedule.manual"), skipped?.message)),
  );
}
