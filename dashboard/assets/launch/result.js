import { apiPath } from "../api/client.js";
import { h } from "../core/dom.js";
import { Remote } from "../core/remote.js";
import { noOverlay } from "../core/router.js";
import { button, singleClick } from "../core/widgets.js";
import { Changes, hasChanges } from "../detail/changes.js";
import { RejectedRows } from "../detail/rejected.js";
import { resultView } from "../detail/summary.js";
import { outcome, taskFigures } from "../tasks/outcome.js";
import { isActive, successorOf } from "../tasks/states.js";
import { taskWarnings } from "../tasks/warnings.js";

/** @import { Definition, Task } from "../api/types.js" */
/** @import { Context } from "../core/context.js" */
/** @import { TaskActions } from "../tasks/actions.js" */

/** The last step of a launch dialog: the task, live until it ends. */
export class LaunchResult {
  #ui;
  #actions;
  #launched;
  #show;
  #rejected;
  #changes;
  #reading;
  #reportedVersion = -1;

  /**
   * @param {Context} ui
   * @param {TaskActions} actions
   * @param {Remote<Definition[]>} definitions
   * @param {Task} task
   * @param {(task: Task | undefined) => void} show Shows another task or, given none, the form again.
   */
  constructor(ui, actions, definitions, task, show) {
    this.#ui = ui;
    this.#actions = actions;
    this.#launched = task;
    this.#show = show;
    this.#rejected = new RejectedRows(ui, task.id);
    this.#changes = new Changes(ui, definitions);
    this.#reading = new Remote(ui);
  }

  get task() {
    return this.#ui.connection.latest(this.#launched);
  }

  refresh() {
    const { client, connection } = this.#ui;
    this.#changes.recover();
    // What an ended import offers changes when it is followed up.
    if (isActive(this.task) || this.task.kind === "IMPORT") this.#reading.load(async () => connection.observe(await client.json(apiPath("tasks", this.task.id))));
  }

  /** @returns {import("./dialog.js").Step} */
  view() {
    const ui = this.#ui;
    const { t, router } = ui;
    const { task } = this;
    const active = isActive(task);
    const hasRejects = !active && task.progress.rejected > 0;
    if (hasRejects && this.#reportedVersion !== task.version) {
      this.#reportedVersion = task.version;
      this.#rejected.load(task);
    }
    const changedNothing = task.dry_run || (task.status === "FAILED" && task.progress.succeeded === 0);
    // The form holds the whole file, and before a repair some of that was saved.
    const mayGoBack = !active && changedNothing && task.link?.kind !== "repair" && !successorOf(task);
    const commands = this.#actions.commandButtons(task);
    const changed = hasChanges(task);
    return {
      wide: changed,
      body: [
        (active || commands.some(Boolean)) && h("div.cluster.spread", {}, this.#actions.pill(task), h("div.cluster", {}, commands)),
        outcome(ui, this.#actions, task, this.#show),
        active ? h("p.muted", {}, t("launch.background")) : [task.kind === "IMPORT" && taskFigures(ui, task), resultView(ui, task)],
        taskWarnings(ui, task),
        changed && this.#changes.view(task),
        hasRejects && [changed && h("h3", {}, t("section.rejected")), this.#rejected.view(task)],
      ],
      footer: [
        mayGoBack && h("div.back", {}, button(t("action.back"), () => this.#show(undefined), { icon: "previous", look: "quiet" })),
        h("a.button", ui.taskLink(task.id), t("action.details")),
        button(t("action.close"), singleClick(() => router.go(noOverlay))),
      ],
    };
  }
}
