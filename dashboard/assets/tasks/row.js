import { h } from "../core/dom.js";
import { icon } from "../core/icons.js";
import { kindIcons, liveProgress, looksOf, titleOf } from "./parts.js";
import { isActive, successorOf } from "./states.js";
import { aboutText, dotted, followedText, nameOf, outcomeText, tableCountsText, unreadText } from "./wording.js";

/** @import { Task } from "../api/types.js" */
/** @import { Context } from "../core/context.js" */
/** @import { TaskActions } from "./actions.js" */

/**
 * A task in the list or the tray. Its title is a link that covers the row.
 * @param {Context} ui
 * @param {TaskActions} actions
 * @param {Task} task
 */
export function taskRow(ui, actions, task) {
  const { t, locale, connection } = ui;
  const about = aboutText(task);
  const sharing = !task.parent_id && task.shared_with.length > 0 && t("sharing.with", { roles: task.shared_with.join(", ") });
  const whose = dotted(task.created_by.id !== connection.user?.id && nameOf(task.created_by), task.schedule_id && t("schedule.mark"), task.dismissed && t("dismissed.mark"), sharing);
  const successor = successorOf(task);
  const rest = successor ? followedText(locale, successor) : unreadText(locale, task) || (!task.dry_run && tableCountsText(locale, task));
  const problem = actions.problem(task);
  /** @type {import("../core/widgets.js").ButtonOptions} */
  const compact = { bare: true, look: "quiet" };
  return h(
    "li.task",
    { key: task.id, "data-task": task.id },
    h("span.emblem", { class: looksOf(task).tone, title: t(`kind.${task.kind}`) }, icon(kindIcons[task.kind])),
    h(
      "div.about",
      {},
      h("a.clip", ui.taskLink(task.id), titleOf(locale, task)),
      h("p.small.muted", {}, about && [h("span.clip", {}, about), "·"], h("time", { datetime: task.created_at }, locale.moment(task.created_at))),
      whose && h("p.small.muted.whose", {}, icon("user"), h("span.clip", {}, whose)),
    ),
    h("div.state", {}, actions.pill(task)),
    h("div.news", {}, isActive(task) ? liveProgress(locale, task) : [outcomeText(locale, task), rest].map((text) => text && h("p.small", {}, text))),
    h("div.tools", {}, actions.downloadButton(task, "result", compact), actions.commandButtons(task, compact)),
    problem && h("div.trouble", {}, problem),
  );
}
