import { h } from "../core/dom.js";
import { icon } from "../core/icons.js";
import { kindIcons, liveProgress, statusLooks, titleOf } from "./parts.js";
import { isActive } from "./states.js";
import { dotted, outcomeText } from "./wording.js";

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
  const someoneElse = task.created_by.id !== connection.user?.id && (task.created_by.name || task.created_by.id);
  const about = dotted(task.source?.name, task.subject, someoneElse);
  const problem = actions.problem(task);
  /** @type {import("../core/widgets.js").ButtonOptions} */
  const compact = { bare: true, look: "quiet" };
  return h(
    "li.task",
    { key: task.id, "data-task": task.id },
    h("span.emblem", { class: statusLooks[task.status].tone, title: t(`kind.${task.kind}`) }, icon(kindIcons[task.kind])),
    h(
      "div.about",
      {},
      h("a.clip", ui.taskLink(task.id), titleOf(locale, task)),
      h("p.small.muted", {}, about && [h("span.clip", {}, about), "·"], h("time", { datetime: task.created_at }, locale.moment(task.created_at))),
    ),
    h("div.state", {}, actions.pill(task)),
    h("div.news", {}, isActive(task) ? liveProgress(locale, task) : h("p.small", {}, outcomeText(locale, task))),
    h("div.tools", {}, actions.downloadButton(task, "result", compact), actions.commandButtons(task, compact)),
    problem && h("div.trouble", {}, problem),
  );
}
