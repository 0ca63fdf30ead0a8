/** @import { Status, Summary } from "../api/types.js" */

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
