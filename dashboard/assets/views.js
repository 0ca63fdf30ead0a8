// What the first screen does without. The bundler makes this a file of its own.

export { DetailPanel } from "./detail/panel.js";
export { FixDialog } from "./fix/dialog.js";
export { LaunchDialog } from "./launch/dialog.js";
export { Operations } from "./page/operations.js";
export { SchedulePanel } from "./schedules/panel.js";
export { UndoDialog } from "./undo/dialog.js";
