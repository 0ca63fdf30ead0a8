import { h } from "../core/dom.js";
import { banner, button } from "../core/widgets.js";
import { followUps, reopenForm, undoOffer } from "./follow-ups.js";
import { figures, liveProgress, looksOf, statusPill } from "./parts.js";
import { importsTable, isActive, isCompleted, isEmptyExport, isSync, isUndo, successorOf } from "./states.js";
import { countsOf, followedText, helpOf, keptText, labelOf, outcomeText, tableCountsText, unreadText } from "./wording.js";

/** @import { Task } from "../api/types.js" */
/** @import { Context } from "../core/context.js" */
/** @import { TaskActions } from "./actions.js" */

/**
 * How a task is going or what came of it, and what to do next.
 * @param {Context} ui
 * @param {TaskActions} actions
 * @param {Task} task
 * @param {(follower: Task) => void} show Shows a task that was launched to follow this one.
 */
export function outcome(ui, actions, task, show) {
  if (isActive(task)) return [liveProgress(ui.locale, task), actions.problem(task)];
  ui.connection.acknowledged.add(task.id);
  const imports = task.kind === "IMPORT" && !isUndo(task);
  return [verdict(ui, actions, task, show), actions.problem(task), imports && [followUps(ui, actions, task, show), undoOffer(ui, task)]];
}

/**
 * @param {Context} ui
 * @param {TaskActions} actions
 * @param {Task} task
 * @param {(follower: Task) => void} show
 */
function verdict(ui, actions, task, show) {
  const { t, locale } = ui;
  const file = task.kind !== "IMPORT" && !task.expired && task.result_file;
  const rehearsed = task.dry_run && isCompleted(task);
  const rehearsedUndo = rehearsed && isUndo(task) && !task.read_only && !task.expired;
  const next = isEmptyExport(task)
    ? [button(t("follow.filter"), () => reopenForm(ui, task), { look: "primary", icon: "filter" })]
    : [
        actions.followButton(task, "for_real", show, { look: "primary" }),
        rehearsedUndo && button(t("undo.forReal"), () => ui.router.go({ undo: task.link?.task_id }), { look: "primary" }),
        file && [actions.downloadButton(task, "result", { look: "primary" }), h("span.muted", {}, `${file.name} · ${locale.bytes(file.size)}`)],
      ];
  const undoCounts = isUndo(task) && tableCountsText(locale, task);
  const successor = successorOf(task);
  const sentences = [
    task.status === "FAILED" && keptText(locale, task),
    rehearsed && importsTable(task) && !task.changes && !isUndo(task) && task.progress.succeeded > 0 && t("outcome.noChange"),
    rehearsed && !successor && t("outcome.dryRun"),
    isSync(task) && isCompleted(task) && syncText(ui, task),
    unreadText(locale, task),
    task.allowed_commands.includes("retry") && t(task.dry_run || (task.atomic && !isUndo(task)) ? "outcome.retryAnew" : "outcome.retryHint"),
    task.expired && t("outcome.expired"),
  ].filter(Boolean);
  return banner(
    looksOf(task).tone,
    h("p", {}, h("strong", {}, outcomeText(locale, task) || t("outcome.done"))),
    undoCounts && h("p", {}, undoCounts),
    sentences.length > 0 && h("p", {}, sentences.join(" ")),
    successor &&
      h(
        "p.cluster",
        {},
        followedText(locale, successor),
        statusPill(locale, successor),
        successor.visible && h("a", ui.taskLink(successor.task_id), t(successor.kind === "undo" ? "undo.open" : "follow.open")),
      ),
    next.some(Boolean) && h("div.cluster", {}, next),
  );
}

/**
 * What a sync did about the rows that its file lacks.
 * @param {Context} ui
 * @param {Task} task
 */
function syncText({ t }, task) {
  const count = task.counts.missing ?? 0;
  if (count > 0) return `${t("outcome.missing", { count })} ${helpOf(task, "mode.sync") ?? ""}`;
  return (task.link?.kind === "repair" || task.link?.kind === "correction") && t("outcome.partOfList");
}

/**
 * A task's rows and named counts.
 * @param {Context} ui
 * @param {Task} task
 */
export function taskFigures({ t, locale }, task) {
  const { total, succeeded, rejected, unread } = task.progress;
  const imports = task.kind === "IMPORT" && !isUndo(task) && total > 0;
  const seconds = task.started_at && task.finished_at && (Date.parse(task.finished_at) - Date.parse(task.started_at)) / 1000;
  /** @type {[string, string][]} */
  const counts = countsOf(task).map(([key, count]) => {
    const name = labelOf(task, key);
    return [task.dry_run ? t(isUndo(task) ? "figure.ifUndone" : "figure.ifImported", { name }) : name, locale.number(count)];
  });
  const unsaved = !isCompleted(task) && (task.dry_run || task.atomic || task.final_steps);
  // The good rows of an atomic import that stopped no longer count as succeeded.
  const good = task.atomic && task.finished_at && unsaved ? total - rejected - unread : succeeded;
  return figures([
    [t("figure.total"), imports && locale.number(total)],
    [t(unsaved ? "figure.valid" : task.dry_run ? "figure.wouldImport" : "figure.imported"), imports && locale.number(good)],
    [t("figure.exported"), task.kind === "EXPORT" && locale.number(succeeded)],
    [t(task.dry_run ? "figure.wouldReject" : "figure.rejected"), imports && locale.number(rejected), rejected > 0 && "danger"],
    [t("figure.unread"), unread > 0 && locale.number(unread), "warning"],
    ...counts,
    [t("figure.duration"), typeof seconds === "number" && locale.duration(seconds)],
  ]);
}
