import { h } from "../core/dom.js";
import { noOverlay } from "../core/router.js";
import { facts, section } from "../core/widgets.js";
import { taskFigures } from "../tasks/outcome.js";
import { statusPill, titleOf } from "../tasks/parts.js";
import { taskWarnings } from "../tasks/warnings.js";
import { dotted, helpOf, labelOf, nameOf } from "../tasks/wording.js";
import { timeline } from "./history.js";

/** @import { LogLine, Task } from "../api/types.js" */
/** @import { Context } from "../core/context.js" */
/** @import { Child } from "../core/dom.js" */
/** @import { Remote } from "../core/remote.js" */
/** @import { TaskActions } from "../tasks/actions.js" */

/**
 * @param {Context} ui
 * @param {TaskActions} actions
 * @param {Task} task
 * @param {Remote<LogLine[]>} log
 */
export function summary(ui, actions, task, log) {
  const { t, locale } = ui;
  const { source, link, followers } = task;
  const params = valueView(ui, task, task.params, "");
  const result = resultView(ui, task);
  const linked = [
    link && h("li", {}, h("a", ui.taskLink(link.task_id), t(`linkTo.${link.kind}`))),
    followers.map((follower) => {
      const title = titleOf(locale, { title: t(`linkFrom.${follower.kind}`), dry_run: follower.dry_run });
      return h(
        "li.cluster",
        {},
        follower.visible ? h("a", ui.taskLink(follower.task_id), title) : title,
        statusPill(locale, follower),
        h("span.muted.small", {}, dotted(nameOf(follower.created_by), locale.moment(follower.created_at))),
      );
    }),
  ];
  const file = source && h("div.file-fact", {}, h("span", {}, `${source.name} · ${locale.bytes(source.size)}`), actions.downloadButton(task, "source", { bare: true, look: "quiet" }));
  return [
    taskFigures(ui, task),
    taskWarnings(ui, task),
    result && section(t("detail.result"), result),
    params && section(t("detail.params"), params),
    (link || followers.length > 0) && section(t("detail.linked"), h("ul.stack.tight", {}, linked)),
    task.parent_id && h("p", {}, h("a", ui.taskLink(task.parent_id), t("children.parent"))),
    task.schedule_id && h("p", {}, h("a", ui.router.link({ ...noOverlay, schedule: task.schedule_id }), t("schedule.open"))),
    task.shareable_with.length > 0
      ? section(t("sharing.title"), actions.sharingBoxes(task), h("p.small.muted", {}, t("sharing.hint")))
      : task.read_only && task.shared_with.length > 0 && h("p.muted", {}, t("sharing.readOnly", { name: nameOf(task.created_by) })),
    section(t("detail.timeline"), timeline(ui, task, log.value ?? []), ui.problem(log.error)),
    section(
      t("detail.about"),
      facts([
        [t("detail.by"), nameOf(task.created_by)],
        [t("detail.file"), file],
        [t("detail.subject"), task.subject],
        [t("detail.definition"), h("code", {}, `${task.service} / ${task.definition}`)],
        [t("detail.id"), h("code.whole-word", {}, task.id)],
        [t("detail.trace"), task.trace_id && h("code.whole-word", {}, task.trace_id)],
        [t("detail.errorCode"), task.error && h("code", {}, task.error.code)],
      ]),
    ),
  ];
}

/**
 * What a process returned.
 * @param {Context} ui
 * @param {Task} task
 */
export const resultView = (ui, task) => valueView(ui, task, task.result, "");

/**
 * Shows JSON as people read it. Empty values are left out.
 * @param {Context} ui
 * @param {Task} task
 * @param {unknown} value
 * @param {string} key Its name among the task's labels.
 * @returns {Child}
 */
function valueView(ui, task, value, key) {
  if (value === null || value === undefined || value === "") return undefined;
  if (typeof value === "boolean") return ui.t(value ? "value.yes" : "value.no");
  if (Array.isArray(value)) return value.length > 0 && h("ul", {}, value.map((item) => h("li", {}, valueView(ui, task, item, key))));
  if (typeof value === "object") {
    /** @type {[string, Child][]} */
    const pairs = Object.entries(value).map(([name, member]) => {
      const path = key ? `${key}.${name}` : name;
      return [labelOf(task, path), valueView(ui, task, member, path)];
    });
    return pairs.some(([, view]) => view) && facts(pairs);
  }
  // A number is not grouped, since it may be a year or an id.
  const help = helpOf(task, `${key}.${value}`);
  return [labelOf(task, `${key}.${value}`, String(value)), help && h("span.help.small.muted", {}, help)];
}
