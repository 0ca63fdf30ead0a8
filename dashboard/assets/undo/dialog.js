import { apiPath } from "../api/client.js";
import { Launcher } from "../api/launcher.js";
import { h } from "../core/dom.js";
import { Remote, isOutage } from "../core/remote.js";
import { banner, button, modal, singleClick } from "../core/widgets.js";
import { titleOf } from "../tasks/parts.js";
import { importsTable } from "../tasks/states.js";
import { aboutText, dotted, followedText, nameOf } from "../tasks/wording.js";

/** @import { Definition, Task } from "../api/types.js" */
/** @import { Context } from "../core/context.js" */

const reversed = /** @type {const} */ (["insert", "update", "missing"]);

/** @param {Task} task */
const laterImport = ({ followers }) => followers.findLast((follower) => follower.took_over && follower.kind !== "undo");

/** @param {Task} task */
const undoOf = ({ followers }) => followers.findLast((follower) => follower.kind === "undo" && !follower.dry_run && follower.status !== "CANCELLED");

/** Says what the undo of an import will do, and launches it or its dry run. */
export class UndoDialog {
  #ui;
  #definitions;
  #launcher;
  /** @type {Remote<Task>} */
  #import;
  /** @type {Remote<Task>} */
  #launch;
  #dryRun = false;
  #laterIsUndone = false;

  /**
   * @param {Context} ui
   * @param {Remote<Definition[]>} definitions
   * @param {string} id The import's.
   */
  constructor(ui, definitions, id) {
    this.id = id;
    this.#ui = ui;
    this.#definitions = definitions;
    this.#launcher = new Launcher(ui.connection);
    this.#import = new Remote(ui);
    this.#launch = new Remote(ui);
    this.refresh();
    ui.focus("dialog[open]:last-of-type h2");
  }

  refresh() {
    // Its own launch would show as somebody's undo, just before the dialog closes.
    if (!this.#launch.loading) this.#import.load(() => this.#read());
    // Only the user repeats a launch.
    if (isOutage(this.#launch.error)) this.#launch.clear();
  }

  view() {
    const ui = this.#ui;
    const { t, locale, router } = ui;
    const task = this.#import.value;
    const close = () => router.go({ undo: "" });
    const possible = task?.allowed_links.includes("undo");
    const rehearses = this.#definitions.value?.some(({ service, name, allows_dry_run: allowed }) => allowed && service === task?.service && name === task.definition);
    /** @param {boolean} dryRun */
    const launchButton = (dryRun) =>
      button(t(dryRun ? "control.dry_run" : "undo.confirm"), singleClick(() => this.#submit(dryRun)), {
        look: dryRun ? undefined : "destructive",
        busy: this.#launch.loading && this.#dryRun === dryRun,
        blocked: this.#launch.loading,
        props: { title: dryRun && t("undo.dryRunHint") },
      });
    return modal(
      {
        title: t("undo.title"),
        subtitle: task && dotted(titleOf(locale, task), aboutText(task)),
        closeLabel: t("action.close"),
        close,
        footer: possible ? [button(t("undo.keep"), close), rehearses && launchButton(true), launchButton(false)] : button(t("action.close"), close),
      },
      this.#import.view((read) => (possible ? this.#effects(read) : this.#whyNot(read))),
      this.#launch.error && h("div.refusal", { tabindex: -1 }, ui.problem(this.#launch.error)),
    );
  }

  async #read() {
    /** @type {(id: string) => Promise<Task>} */
    const read = (id) => this.#ui.client.json(apiPath("tasks", id));
    const task = await read(this.id);
    const later = laterImport(task);
    const followed = later?.visible && (await read(later.task_id).catch(() => undefined));
    this.#laterIsUndone = Boolean(followed && undoOf(followed));
    return task;
  }

  /** @param {Task} task */
  #effects(task) {
    const ui = this.#ui;
    const { t, connection } = ui;
    const later = !this.#laterIsUndone && laterImport(task);
    const effects = reversed.map((action) => {
      const count = task.changes?.actions[action];
      return count ? h("li", {}, t(`undo.${action}`, { count })) : undefined;
    });
    return [
      task.created_by.id !== connection.user?.id && h("p", {}, h("strong", {}, t("cancel.whose", { name: nameOf(task.created_by) }))),
      h("ul.effects", {}, effects),
      // Only a declared table promises this. A handler does what its author wrote.
      importsTable(task) && h("p", {}, t("undo.laterWork")),
      later && banner("warning", h("p", {}, t("undo.followed")), later.visible && h("p", {}, h("a", ui.taskLink(later.task_id), t("follow.open")))),
      task.link && task.link.kind !== "for_real" && h("p.muted", {}, t("undo.follows")),
    ];
  }

  /** @param {Task} task */
  #whyNot(task) {
    const { t, locale } = this.#ui;
    const undo = undoOf(task);
    return banner("info", undo ? followedText(locale, undo) : t(task.expired ? "outcome.expired" : "undo.impossible"));
  }

  /** @param {boolean} dryRun */
  async #submit(dryRun) {
    const ui = this.#ui;
    this.#dryRun = dryRun;
    await this.#launch.load(() => this.#launcher.launch({ link: { task_id: this.id, kind: "undo" }, options: { dry_run: dryRun } }));
    const launched = this.#launch.value;
    if (!launched) return ui.focus(".refusal");
    ui.emit("task-launched", { task: launched });
    if (ui.router.route.undo === this.id) ui.openTask(launched.id);
  }
}
