import { apiPath } from "../api/client.js";
import { h } from "../core/dom.js";
import { Remote, growingList } from "../core/remote.js";
import { noOverlay } from "../core/router.js";
import { throttle } from "../core/timing.js";
import { modal } from "../core/widgets.js";
import { outcome } from "../tasks/outcome.js";
import { titleOf } from "../tasks/parts.js";
import { isUndo } from "../tasks/states.js";
import { aboutText, dotted } from "../tasks/wording.js";
import { Batches } from "./batches.js";
import { Changes, hasChanges } from "./changes.js";
import { ChildList } from "./children.js";
import { commandTable, logList } from "./history.js";
import { RejectedRows } from "./rejected.js";
import { summary } from "./summary.js";

/** @import { CommandRecord, Definition, LogLine, Task } from "../api/types.js" */
/** @import { Context } from "../core/context.js" */
/** @import { TaskActions } from "../tasks/actions.js" */

const sections = /** @type {const} */ (["summary", "children", "changes", "rejected", "log", "batches", "commands"]);

/** Everything about one task. Only the open section is read from the center. */
export class DetailPanel {
  #ui;
  #actions;
  /** @type {Remote<Task>} */
  #task;
  /** @type {Remote<LogLine[]>} */
  #log;
  /** @type {Remote<CommandRecord[]>} */
  #commands;
  #rejected;
  #changes;
  #batches;
  #children;

  /**
   * @param {Context} ui
   * @param {TaskActions} actions
   * @param {Remote<Definition[]>} definitions
   * @param {string} id
   */
  constructor(ui, actions, definitions, id) {
    this.id = id;
    this.#ui = ui;
    this.#actions = actions;
    this.#task = new Remote(ui);
    this.#log = new Remote(ui);
    this.#commands = new Remote(ui);
    this.#rejected = new RejectedRows(ui, id);
    this.#changes = new Changes(ui, definitions);
    this.#batches = new Batches(ui, id);
    this.#children = new ChildList(ui, actions, id);
    ui.focus("dialog h2");
    this.refresh();
  }

  async refresh() {
    const { client, connection } = this.#ui;
    const found = await this.#task.load(async () => {
      const task = await client.json(apiPath("tasks", this.id));
      connection.observe(task);
      return task;
    });
    if (found) await this.#loadSection();
  }

  /** @param {Task} task */
  changed(task) {
    if (task.id === this.id) this.#reloadSection();
  }

  view() {
    const { t, locale, router, connection } = this.#ui;
    const close = () => router.go(noOverlay);
    const task = this.#latest;
    return modal(
      {
        title: task ? titleOf(locale, task) : t("detail.title"),
        subtitle: task && dotted(aboutText(task), locale.moment(task.created_at)),
        shape: "drawer",
        closeLabel: t("action.close"),
        close,
        step: this.id,
      },
      this.#task.view((read) => this.#body(connection.latest(read), close)),
    );
  }

  get #latest() {
    return this.#task.value && this.#ui.connection.latest(this.#task.value);
  }

  get #section() {
    const task = this.#latest;
    const asked = sections.find((name) => name === this.#ui.router.route.section);
    if (!task || !hasChanges(task)) return asked && asked !== "changes" ? asked : "summary";
    // A dry run is made for its changes, and those of an undo are the rows that it had to leave.
    return asked ?? (task.dry_run || isUndo(task) ? "changes" : "summary");
  }

  #reloadSection = throttle(1000, () => this.#ui.router.route.task === this.id && this.#loadSection());

  #loadSection() {
    const task = this.#latest;
    switch (this.#section) {
      case "changes":
        return this.#changes.recover();
      case "rejected":
        return task && this.#rejected.load(task);
      case "children":
        return this.#children.load();
      case "batches":
        return this.#batches.load();
      case "commands":
        return this.#commands.load(growingList(this.#ui, apiPath("tasks", this.id, "commands")));
      default: // the summary's timeline comes from the log
        return this.#log.load(growingList(this.#ui, apiPath("tasks", this.id, "logs")));
    }
  }

  /**
   * @param {Task} task
   * @param {() => void} close
   */
  #body(task, close) {
    const ui = this.#ui;
    const actions = this.#actions;
    const views = {
      summary: () => [summary(ui, actions, task, this.#log), actions.dismissButton(task, close)],
      changes: () => this.#changes.view(task),
      rejected: () => this.#rejected.view(task),
      children: () => this.#children.view(task),
      log: () => this.#log.view((lines) => logList(ui, lines)),
      batches: () => this.#batches.view(),
      commands: () => this.#commands.view((records) => h("div.commands", {}, commandTable(ui, records))),
    };
    return [
      h("div.cluster.spread", {}, h("div", { role: "status" }, actions.pill(task)), h("div.cluster", {}, actions.commandButtons(task))),
      outcome(ui, actions, task, (follower) => ui.openTask(follower.id)),
      this.#tabs(task),
      h("div.stack", { key: this.#section }, views[this.#section]()),
    ];
  }

  /** @param {Task} task */
  #tabs(task) {
    const { t, locale, router } = this.#ui;
    const { rejected } = task.progress;
    const has = { summary: true, children: task.children, changes: hasChanges(task), rejected, log: true, batches: task.kind !== "PROCESS", commands: true };
    const offered = sections.filter((name) => has[name]);
    const links = offered.map((section) =>
      h(
        "a",
        {
          key: section,
          ...router.link({ section }, () => router.go({ section }, { replace: true })),
          "aria-current": section === this.#section ? "true" : undefined,
        },
        t(`section.${section}`),
        section === "rejected" && [" ", h("span.count.danger", {}, locale.number(rejected))],
      ),
    );
    return h("nav.tabs", { "aria-label": t("section.label") }, links);
  }
}
