/** @import { Status, Summary, Task } from "../api/types.js" */

/** @typedef {keyof typeof tabs} Tab */

/** @satisfies {Record<string, { statuses: Status[], counter: keyof Summary }>} */
export const tabs = {
  running: { statuses: ["PENDING", "RUNNING", "PAUSED"], counter: "active" },
  finished: { statuses: ["COMPLETED", "COMPLETED_WITH_ERRORS"], counter: "completed" },
  failed: { statuses: ["FAILED"], counter: "failed" },
  cancelled: { statuses: ["CANCELLED"], counter: "cancelled" },
};

export const tabNames = /** @type {Tab[]} */ (Object.keys(tabs));

/** @param {{ status: Status }} task */
export const tabOf = (task) => tabNames.find((tab) => tabs[tab].statuses.some((status) => status === task.status));

/** @param {{ status: Status }} task */
export const isActive = (task) => tabOf(task) === "running";

/** @param {{ status: Status }} task */
export const isCompleted = (task) => tabOf(task) === "finished";

/**
 * A parent's children, counted by how they stand.
 * @param {Task} task
 */
export function childCounts({ children }) {
  if (!children) return undefined;
  const total = Object.values(children).reduce((sum, count) => sum + count, 0);
  const active = tabs.running.statuses.reduce((sum, status) => sum + children[status], 0);
  return { total, active, ended: total - active, troubled: children.FAILED + children.CANCELLED + children.COMPLETED_WITH_ERRORS };
}

/** @param {Task} task */
export const isEmptyExport = (task) => task.kind === "EXPORT" && isCompleted(task) && task.progress.succeeded === 0;

/**
 * The latest of the tasks that have taken over an import's rows.
 * @param {Task} task
 */
export const successorOf = (task) => task.followers.findLast((follower) => follower.took_over);

/**
 * Whether a running task waits for a worker. A parent whose children run does not.
 * @param {Task} task
 */
export const isQueued = (task) => task.waiting && !childCounts(task)?.active;

/** What a declared table counts, in the order that it is shown in. */
export const tableCounts = ["inserted", "updated", "unchanged", "missing"];

/** @param {{ labels: Record<string, string> }} owner A task or a definition. */
export const importsTable = ({ labels }) => tableCounts.every((name) => Object.hasOwn(labels, name));

/** @param {Task} task */
export const isUndo = (task) => task.link?.kind === "undo";

/**
 * The rows that an undo had to leave as they are.
 * @param {Task} task
 */
export const keptByUndo = (task) => (isUndo(task) && task.changes?.actions.kept) || 0;

/** @param {Task} task */
export const isSync = (task) => importsTable(task) && !isUndo(task) && task.params.mode === "sync";

/**
 * Whether a corrected file must start a new import of the complete list. As a
 * correction, that of a sync would leave alone the rows that it lacks.
 * @param {Task} task
 */
export const needsCompleteList = (task) => task.whole_file || (isSync(task) && !task.link && task.correction_takes === "whole_file");
