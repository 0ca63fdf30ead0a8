import { h } from "../core/dom.js";
import { noOverlay } from "../core/router.js";
import { banner, button } from "../core/widgets.js";
import { figures, liveProgress, statusLooks } from "./parts.js";
import { isActive } from "./states.js";
import { keptText, labelOf, outcomeText } from "./wording.js";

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
  return [verdict(ui, actions, task, show), actions.problem(task), repairs(ui, actions, task, show)];
}

/**
 * @param {Context} ui
 * @param {TaskActions} actions
 * @param {Task} task
 * @param {(follower: Task) => void} show
 */
function verdict({ t, locale }, actions, task, show) {
  const file = task.kind !== "IMPORT" && !task.expired && task.result_file;
  const next = [
    actions.followButton(task, "for_real", show, { look: "primary" }),
    file && [actions.downloadButton(task, "result", { look: "primary" }), h("span.muted", {}, `${file.name} · ${locale.bytes(file.size)}`)],
  ];
  return banner(
    statusLooks[task.status].tone,
    h("p", {}, h("strong", {}, outcomeText(locale, task) || t("outcome.done"))),
    task.status === "FAILED" && h("p", {}, keptText(locale, task), task.allowed_commands.includes("retry") && ` ${t("outcome.retryHint")}`),
    task.dry_run && task.status.startsWith("COMPLETED") && h("p", {}, t("outcome.dryRun")),
    task.expired && h("p", {}, t("outcome.expired")),
    next.some(Boolean) && h("div.cluster", {}, next),
  );
}

/**
 * The two ways to get rejected rows in.
 * @param {Context} ui
 * @param {TaskActions} actions
 * @param {Task} task
 * @param {(follower: Task) => void} show
 */
function repairs({ t, router }, actions, task, show) {
  if (task.kind !== "IMPORT" || task.progress.rejected === 0) return undefined;
  // Where no row went in, the rejected rows alone are not the file to import.
  const wholeFile = task.dry_run || task.atomic;
  const correct = () => router.go({ ...noOverlay, new: "import", definition: `${task.service}/${task.definition}`, corrects: task.id });
  const byFile = [
    actions.downloadButton(task, "result"),
    task.allowed_links.includes("correction") && button(t("follow.correction"), correct, { icon: "upload" }),
  ];
  const again = actions.followButton(task, "repair", show, { icon: "retry" });
  const ways = [
    byFile.some(Boolean) && way(t("repair.fileTitle"), t(wholeFile ? "repair.wholeFileHint" : "repair.fileHint"), byFile),
    again && way(t("repair.dataTitle"), t("repair.dataHint"), again),
  ];
  return ways.some(Boolean) && h("div.card.ways", {}, ways);
}

/**
 * @param {string} title
 * @param {string} hint
 * @param {import("../core/dom.js").Child} buttons
 */
function way(title, hint, buttons) {
  return h("div.stack.tight", {}, h("div", {}, h("h3", {}, title), h("p.muted.small", {}, hint)), h("div.cluster", {}, buttons));
}

/**
 * A task's rows and named counts.
 * @param {Context} ui
 * @param {Task} task
 */
export function taskFigures({ t, locale }, task) {
  const { total, succeeded, rejected } = task.progress;
  const imports = task.kind === "IMPORT" && total > 0;
  const seconds = task.started_at && task.finished_at && (Date.parse(task.finished_at) - Date.parse(task.started_at)) / 1000;
  /** @type {[string, string][]} */
  const counts = Object.entries(task.counts).map(([name, count]) => [labelOf(task, name), locale.number(count)]);
  return figures([
    [t("figure.total"), imports && locale.number(total)],
    [t(task.dry_run || ((task.atomic || task.final_steps) && !task.status.startsWith("COMPLETED")) ? "figure.valid" : "figure.imported"), imports && locale.number(succeeded)],
    [t("figure.exported"), task.kind === "EXPORT" && locale.number(succeeded)],
    [t("figure.rejected"), imports && locale.number(rejected), rejected > 0 && "danger"],
    ...counts,
    [t("figure.duration"), typeof seconds === "number" && locale.duration(seconds)],
  ]);
}
