// A task's state, put into words.

import { childCounts, importsTable, isActive, isCompleted, isEmptyExport, isSync, isUndo, keptByUndo, tableCounts } from "./states.js";

/** @import { Follower, Person, Task } from "../api/types.js" */
/** @import { Locale } from "../core/locale.js" */

/**
 * The owner's title for a parameter, value, column or count.
 * @param {{ labels: Record<string, string> }} owner
 * @param {string} key
 * @param {string} [fallback]
 */
export function labelOf({ labels }, key, fallback) {
  if (Object.hasOwn(labels, key)) return labels[key];
  const words = key.slice(key.lastIndexOf(".") + 1).replaceAll("_", " ");
  return fallback || words.charAt(0).toUpperCase() + words.slice(1);
}

/**
 * The owner's explanation of a parameter, or of one of its values.
 * @param {{ labels: Record<string, string> }} owner
 * @param {string} key
 */
export const helpOf = ({ labels }, key) => (Object.hasOwn(labels, `${key}.help`) ? labels[`${key}.help`] : undefined);

/**
 * A task's named counts. Those of a table come first, and even where they are 0.
 * @param {Task} task
 * @returns {[name: string, count: number][]}
 */
export function countsOf(task) {
  const usual = isUndo(task) ? ["restored", "removed", "kept"] : tableCounts.filter((name) => name !== "missing" || isSync(task));
  const always = importsTable(task) && task.progress.processed > 0 ? usual : [];
  return Object.entries({ ...Object.fromEntries(always.map((name) => [name, 0])), ...task.counts });
}

/**
 * What an import did to its table, in one line.
 * @param {Locale} locale
 * @param {Task} task
 */
export function tableCountsText(locale, task) {
  return importsTable(task) && dotted(...countsOf(task).map(([name, count]) => count > 0 && `${labelOf(task, name)}: ${locale.number(count)}`));
}

/** @param {(string | false | null | undefined)[]} parts */
export const dotted = (...parts) => parts.filter(Boolean).join(" · ");

/** @param {Person} person */
export const nameOf = (person) => person.name || person.id;

/**
 * What tells a task from others with its title.
 * @param {Task} task
 */
export const aboutText = (task) => dotted(task.source?.name, task.main_parameter, task.subject);

/** @param {Task} task */
export function fractionDone(task) {
  const { progress: { processed, total, finishing }, status, waiting } = task;
  const children = childCounts(task);
  if (children && (children.active > 0 || !total)) return children.ended / children.total;
  if (status === "RUNNING" && !waiting && (finishing || !total)) return undefined;
  return total > 0 ? Math.min(processed / total, 1) : 0;
}

/**
 * How far an active task has come.
 * @param {Locale} locale
 * @param {Task} task
 */
export function progressText(locale, task) {
  const { t } = locale;
  const { processed, total, finishing } = task.progress;
  const stage = task.snoozed ? task.snoozed.reason || t("status.waiting") : task.progress.stage;
  if (finishing) return dotted(stage || t("progress.finishing"), t("progress.read", { count: processed }));
  const children = childCounts(task);
  if (children && (children.active > 0 || !total)) return dotted(stage, t("children.ended", { done: children.ended, count: children.total }));
  const inRows = task.kind !== "PROCESS";
  const amount = total
    ? t(inRows ? "progress.rowsOf" : "progress.unitsOf", { done: processed, count: total })
    : processed > 0 && (inRows ? t("progress.rows", { count: processed }) : locale.number(processed));
  const idle = task.status === "PAUSED" ? "" : t(task.status === "PENDING" || task.waiting ? "progress.queued" : "progress.working");
  return dotted(stage, amount) || idle;
}

/**
 * Speed and time left, or when a snoozed task goes on.
 * @param {Locale} locale
 * @param {Task} task
 */
export function paceText(locale, { kind, status, snoozed, progress: { per_second: speed, eta_seconds: left } }) {
  if (snoozed) return locale.t("progress.snoozed", { time: locale.moment(snoozed.until) });
  if (status !== "RUNNING") return "";
  return dotted(
    kind !== "PROCESS" && speed >= 1 && locale.t("progress.speed", { count: Number(Math.round(speed).toPrecision(3)) }),
    left !== null && locale.t("progress.left", { time: locale.duration(Math.max(left, 1)) }),
  );
}

/**
 * What came of a task, in one line.
 * @param {Locale} locale
 * @param {Task} task
 */
export function outcomeText(locale, task) {
  const { t } = locale;
  const { succeeded, rejected } = task.progress;
  if (isActive(task)) return progressText(locale, task);
  if (task.status === "FAILED") return locale.withControlNames(task.error?.message ?? "");
  if (task.status === "CANCELLED") return keptText(locale, task);
  const children = childCounts(task);
  if (children) return dotted(t("children.count", { count: children.total }), children.troubled > 0 && t("children.troubled", { count: children.troubled }));
  if (task.kind === "PROCESS") return "";
  if (isUndo(task)) return undoText(locale, task);
  if (isEmptyExport(task)) return t("outcome.noMatch");
  if (task.kind === "EXPORT") return t("outcome.exported", { count: succeeded });
  return dotted(
    t(task.dry_run ? "outcome.wouldImport" : "outcome.imported", { count: succeeded }),
    rejected > 0 && t(task.dry_run ? "outcome.wouldReject" : "outcome.rejected", { count: rejected }),
  );
}

/**
 * @param {Locale} locale
 * @param {Task} task An undo that has completed.
 */
function undoText({ t }, task) {
  const count = keptByUndo(task);
  if (count > 0) return t(task.dry_run ? "undo.wouldKeep" : "undo.kept", { count });
  return t(task.dry_run ? "undo.possible" : "undo.done");
}

/**
 * What stays of a task that stopped short.
 * @param {Locale} locale
 * @param {Task} task
 */
export function keptText({ t }, task) {
  if (task.kind === "EXPORT") return t("kept.noFile");
  if (task.kind === "PROCESS") return t(task.started_at ? "kept.steps" : "kept.nothing");
  const count = task.progress.succeeded;
  if (isUndo(task) && !task.dry_run && count > 0) return t("kept.undone", { done: count, total: task.progress.total });
  if (task.dry_run || task.atomic || count === 0) return t("kept.nothing");
  return t(task.final_steps ? "kept.unfinished" : "kept.rows", { count });
}

/**
 * @param {Locale} locale
 * @param {Task} task
 */
export const unreadText = ({ t }, { progress: { unread } }) => unread > 0 && t("outcome.unread", { count: unread });

/**
 * Who followed a task up, and how.
 * @param {Locale} locale
 * @param {Follower} follower
 */
export function followedText({ t }, follower) {
  const kind = follower.kind === "undo" && isCompleted(follower) ? "undone" : follower.kind;
  return t(`followed.${kind}`, { name: nameOf(follower.created_by) });
}

/**
 * What would stay if the task were cancelled now.
 * @param {Locale} locale
 * @param {Task} task
 */
export function cancelText({ t }, task) {
  if (task.kind === "EXPORT") return t("cancel.export");
  if (task.kind === "PROCESS") return t(task.children ? "cancel.parent" : "cancel.process");
  if (task.dry_run) return t("cancel.dryRun");
  if (isUndo(task)) return t("cancel.undo");
  if (task.atomic) return t("cancel.atomic");
  const count = task.progress.succeeded;
  if (task.final_steps) return t("cancel.unfinished", { count });
  return count === 0 ? t("cancel.noRowsYet") : t("cancel.rows", { count });
}
