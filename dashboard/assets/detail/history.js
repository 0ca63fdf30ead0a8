// What has happened to a task: its states and stages, its log and its commands.

import { h } from "../core/dom.js";
import { icon } from "../core/icons.js";
import { placeholder, table } from "../core/widgets.js";
import { statusLooks } from "../tasks/parts.js";
import { nameOf } from "../tasks/wording.js";

/** @import { CommandRecord, LogLine, Status, Task } from "../api/types.js" */
/** @import { Context } from "../core/context.js" */

/**
 * @param {Context} ui
 * @param {Task} task
 * @param {LogLine[]} lines
 */
export function timeline({ t, locale }, task, lines) {
  /** @type {Status} */
  let current = "PENDING";
  /** @type {(look: string, text: string, at: string) => import("../core/dom.js").Child} */
  const step = (look, text, at) => h("li", { class: look }, h("span", {}, text), h("time.muted.small", { datetime: at }, locale.dateTime(at)));
  const steps = lines.map(({ status, stage, message, at }) => {
    if (stage) return step("info stage", message, at);
    if (!status || status === current) return undefined;
    current = status;
    return step(statusLooks[status].tone, t(`status.${status}`), at);
  });
  return h("ol.timeline", {}, step("neutral", t("status.PENDING"), task.created_at), steps);
}

/**
 * @param {Context} ui
 * @param {LogLine[]} lines
 */
export function logList({ t, locale }, lines) {
  if (lines.length === 0) return placeholder("file", t("log.empty"));
  /** @param {LogLine} [line] */
  const dayOf = (line) => line && new Date(line.at).toDateString();
  return h(
    "ol.log",
    {},
    lines.map((line, index) => {
      const tone = line.level === "error" ? "danger" : line.level === "warn" && "warning";
      return [
        dayOf(line) !== dayOf(lines[index - 1]) && h("li.day.small", {}, locale.day(line.at)),
        h(
          "li",
          { class: line.level === "debug" ? "muted" : tone },
          h("time.muted.small", { datetime: line.at }, locale.time(line.at)),
          tone && [icon(tone), h("span.unseen", {}, t(`log.${tone}`))],
          h("span.grow", {}, locale.withControlNames(line.message)),
        ),
      ];
    }),
  );
}

/**
 * @param {Context} ui
 * @param {CommandRecord[]} records
 */
export function commandTable({ t, locale }, records) {
  const tones = { pending: "neutral", applied: "success", refused: "danger" };
  return table(
    t("section.commands"),
    [
      { title: t("commands.command"), cell: ({ command }) => t(`record.${command}`) },
      {
        title: t("commands.outcome"),
        cell: ({ outcome, refusal }) => [
          h("strong.toned", { class: tones[outcome] }, t(`commands.${outcome}`)),
          refusal && h("span.prose", {}, refusal.message),
        ],
      },
      { title: t("commands.by"), cell: ({ by }) => nameOf(by) },
      { title: t("column.time"), cell: ({ requested_at: at }) => locale.dateTime(at) },
    ],
    records,
  );
}
