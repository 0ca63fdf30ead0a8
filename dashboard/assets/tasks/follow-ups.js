// What can be done about the rows that an import did not save. The center says what is safe.

import { h } from "../core/dom.js";
import { noOverlay } from "../core/router.js";
import { button } from "../core/widgets.js";
import { isCompleted, needsCompleteList, successorOf } from "./states.js";

/** @import { Task } from "../api/types.js" */
/** @import { Context } from "../core/context.js" */
/** @import { TaskActions } from "./actions.js" */

const MAX_EDITED_ROWS = 1000;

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
  const upload = button(t(needsCompleteList(task) ? "follow.whole" : "follow.correction"), () => reopenForm(ui, task), { icon: "upload" });
  const repair = !needsCompleteList(task) && actions.followButton(task, "repair", show, { icon: "retry" });
  const edit = task.editable && h("div", {}, button(t("follow.edit"), () => ui.router.go({ ...noOverlay, fix: task.id }), { icon: "edit" }));
  /** @type {(name: "rejected_rows" | "whole_file" | "list" | "data" | "rest", ...buttons: import("../core/dom.js").Child[]) => import("../core/dom.js").Child} */
  const way = (name, ...buttons) => {
    const corrects = name !== "data" && name !== "rest";
    const lead = corrects && (edit ? t("way.orFile") : rejected > MAX_EDITED_ROWS && t("way.tooMany", { count: MAX_EDITED_ROWS }));
    const hint = h("p.muted.small", {}, lead && `${lead} `, t(`way.${name}Hint`));
    return h("div.stack.tight", {}, h("h3", {}, t(`way.${name}`)), corrects && edit, hint, h("div.cluster", {}, buttons));
  };
  const byFile = needsCompleteList(task)
    ? (rejected > 0 || !isCompleted(task)) && !successorOf(task) && way("list", upload, download)
    : task.correction_takes && way(task.correction_takes, task.correction_takes === "whole_file" ? [upload, download] : [download, upload]);
  if (!byFile && !repair) return download && h("div", {}, download);
  return h("div.card.ways", {}, byFile, repair && way(unread > 0 ? "rest" : "data", repair, !byFile && download));
}

/**
 * The way to undo an import, for as long as there is one.
 * @param {Context} ui
 * @param {Task} task
 */
export function undoOffer({ t, locale, router }, { id, allowed_links: links, undo_until: until }) {
  if (!links.includes("undo")) return undefined;
  return h(
    "div.cluster",
    {},
    button(t("undo.offer"), () => router.go({ undo: id }), { icon: "undo", props: { "aria-describedby": until && "undo-until" } }),
    until && h("p.small.muted", { id: "undo-until" }, t("undo.until", { time: locale.dayAndTime(until) })),
  );
}
