// What can be done about the rows that an import did not save. The center says what is safe.

import { h } from "../core/dom.js";
import { noOverlay } from "../core/router.js";
import { button } from "../core/widgets.js";
import { isCompleted, successorOf } from "./states.js";

/** @import { Task } from "../api/types.js" */
/** @import { Context } from "../core/context.js" */
/** @import { TaskActions } from "./actions.js" */

/**
 * Opens a task's form again, filled in as it was.
 * @param {Context} ui
 * @param {Task} task
 */
export function reopenForm({ router }, { id, kind, service, definition }) {
  router.go({ ...noOverlay, new: kind.toLowerCase(), definition: `${service}/${definition}`, corrects: id });
}

/**
 * @param {Context} ui
 * @param {TaskActions} actions
 * @param {Task} task An import that has ended.
 * @param {(follower: Task) => void} show
 */
export function followUps(ui, actions, task, show) {
  const { t } = ui;
  const { rejected, unread } = task.progress;
  const download = actions.downloadButton(task, "result");
  const upload = button(t(task.whole_file ? "follow.whole" : "follow.correction"), () => reopenForm(ui, task), { icon: "upload" });
  const repair = actions.followButton(task, "repair", show, { icon: "retry" });
  /** @type {(name: "rejected_rows" | "whole_file" | "list" | "data" | "rest", ...buttons: import("../core/dom.js").Child[]) => import("../core/dom.js").Child} */
  const way = (name, ...buttons) =>
    h("div.stack.tight", {}, h("div", {}, h("h3", {}, t(`way.${name}`)), h("p.muted.small", {}, t(`way.${name}Hint`))), h("div.cluster", {}, buttons));
  const byFile = task.whole_file
    ? (rejected > 0 || !isCompleted(task)) && !successorOf(task) && way("list", upload, download)
    : task.correction_takes && way(task.correction_takes, task.correction_takes === "whole_file" ? [upload, download] : [download, upload]);
  if (!byFile && !repair) return download && h("div", {}, download);
  return h("div.card.ways", {}, byFile, repair && way(unread > 0 ? "rest" : "data", repair, !byFile && download));
}
