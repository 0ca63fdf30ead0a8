// The pieces that show a task in the list, the tray, the panel and the dialogs.

import { h } from "../core/dom.js";
import { icon } from "../core/icons.js";
import { progressBar } from "../core/widgets.js";
import { childCounts, isEmptyExport, isQueued, keptByUndo } from "./states.js";
import { dotted, fractionDone, paceText, progressText } from "./wording.js";

/** @import { Command, Kind, Status, Task } from "../api/types.js" */
/** @import { IconName } from "../core/icons.js" */
/** @import { Locale } from "../core/locale.js" */
/** @import { Tone } from "../core/widgets.js" */

/** @type {Record<Status, { tone: Tone, icon: IconName }>} */
export const statusLooks = {
  PENDING: { tone: "neutral", icon: "clock" },
  RUNNING: { tone: "info", icon: "spinner" },
  PAUSED: { tone: "warning", icon: "pause" },
  COMPLETED: { tone: "success", icon: "success" },
  COMPLETED_WITH_ERRORS: { tone: "warning", icon: "warning" },
  FAILED: { tone: "danger", icon: "danger" },
  CANCELLED: { tone: "neutral", icon: "cancel" },
};

/**
 * An export that matched nothing has completed, but is no good news. Nor is a
 * parent whose children did not all complete, or an undo that had to leave rows.
 * @param {Task} task
 */
export function looksOf(task) {
  const troubled = task.status === "COMPLETED" && Boolean(childCounts(task)?.troubled || keptByUndo(task));
  return statusLooks[troubled || isEmptyExport(task) ? "COMPLETED_WITH_ERRORS" : task.status];
}

/** @type {Record<Kind, IconName>} */
export const kindIcons = { IMPORT: "upload", EXPORT: "download", PROCESS: "process" };

export const kinds = /** @type {Kind[]} */ (Object.keys(kindIcons));

/**
 * @param {Locale} locale
 * @param {{ status: Status, waiting?: boolean }} task
 * @param {Command | null} [pending]
 */
export function statusPill({ t }, { status, waiting }, pending, usual = statusLooks[status]) {
  if (pending) return h("span.pill.neutral", {}, icon("spinner"), t(`pending.${pending}`));
  const looks = waiting ? statusLooks.PENDING : usual;
  return h("span.pill", { class: looks.tone }, icon(looks.icon), t(waiting ? "status.waiting" : `status.${status}`));
}

/**
 * @param {Locale} locale
 * @param {Task} task
 */
export function liveProgress(locale, task) {
  const fraction = fractionDone(task);
  const { total, rejected, finishing } = task.progress;
  const pace = dotted(paceText(locale, task), rejected > 0 && locale.t(task.dry_run ? "outcome.wouldReject" : "outcome.rejected", { count: rejected }));
  return h(
    "div.live",
    {},
    h("p.small", {}, h("span", {}, progressText(locale, task)), (total > 0 || task.children) && !finishing && h("strong", {}, locale.percent(fraction ?? 0))),
    progressBar(task.title, fraction, task.status === "RUNNING" && !isQueued(task) ? "info" : "neutral"),
    h("p.small.muted", {}, pace),
  );
}

/**
 * A task's title, marked where it is only a dry run.
 * @param {Locale} locale
 * @param {{ title: string, dry_run: boolean }} task
 */
export const titleOf = ({ t }, task) => (task.dry_run ? t("task.dryRunOf", { title: task.title }) : task.title);

/**
 * Named numbers, as tiles.
 * @param {[name: string, value: string | false, tone?: Tone | false][]} entries
 */
export function figures(entries) {
  const tiles = entries.map(([name, value, tone]) => value && h("div", {}, h("dt", {}, name), h("dd", { class: tone && `${tone} toned` }, value)));
  return tiles.some(Boolean) && h("dl.figures", {}, tiles);
}
