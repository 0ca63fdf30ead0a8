import { ApiError, apiPath } from "../api/client.js";
import { downloadFile } from "../api/downloads.js";
import { Launcher } from "../api/launcher.js";
import { h } from "../core/dom.js";
import { isOutage } from "../core/remote.js";
import { button, modal, singleClick } from "../core/widgets.js";
import { looksOf, statusPill, titleOf } from "./parts.js";
import { isQueued } from "./states.js";
import { aboutText, cancelText, dotted, nameOf } from "./wording.js";

/** @import { Command, Task } from "../api/types.js" */
/** @import { Context } from "../core/context.js" */
/** @import { ButtonOptions } from "../core/widgets.js" */
/** @typedef {Command | "result" | "source" | "for_real" | "repair" | "dismiss" | "share"} Action */

/** @type {Command[]} */
const commands = ["pause", "resume", "retry", "cancel"];

/** What a user can do to a task, with the requests under way and their failures. */
export class TaskActions {
  #ui;
  #launcher;
  /** @type {Map<string, Action>} By task, as is the next. */
  #underWay = new Map();
  /** @type {Map<string, ApiError>} */
  #failures = new Map();
  /** @type {Task | undefined} */
  #confirming;

  /** @param {Context} ui */
  constructor(ui) {
    this.#ui = ui;
    this.#launcher = new Launcher(ui.connection);
    ui.on("route", () => this.#failures.clear());
    // Lists are refreshed only while the center answers.
    ui.on("refresh", () => {
      for (const [id, failure] of this.#failures) if (isOutage(failure)) this.#failures.delete(id);
      ui.update();
    });
  }

  /** @param {Task} task */
  pill(task) {
    return statusPill(this.#ui.locale, { status: task.status, waiting: isQueued(task) }, this.#pendingCommand(task), looksOf(task));
  }

  /** @param {Task} task */
  problem(task) {
    return this.#ui.problem(this.#failures.get(task.id));
  }

  /**
   * Pause, resume and retry share one button, which thus keeps the focus.
   * @param {Task} task
   * @param {ButtonOptions} [options]
   */
  commandButtons(task, options) {
    const { t } = this.#ui;
    const pending = this.#pendingCommand(task);
    const offered = commands.filter((command) => command === pending || task.allowed_commands.includes(command));
    const main = pending && pending !== "cancel" ? pending : offered.find((command) => command !== "cancel");
    return [main, offered.find((command) => command === "cancel")].map((command) => {
      if (!command) return undefined;
      const busy = command === pending;
      const act = singleClick(() => (command === "cancel" ? this.#confirm(task) : this.#send(task, command)));
      return button(t(busy ? `pending.${command}` : `command.${command}`), act, { icon: command, busy, blocked: pending === "cancel", ...options });
    });
  }

  /**
   * @param {Task} task
   * @param {"result" | "source"} file
   * @param {ButtonOptions} [options]
   */
  downloadButton(task, file, options) {
    const { t, client } = this.#ui;
    if (task.expired || !(file === "result" ? task.result_file : !task.read_only && task.source)) return undefined;
    const label = t(file === "source" ? "download.source" : task.kind === "IMPORT" ? "download.rejected" : "download.result");
    return this.#button(task, file, label, () => downloadFile(client, task, file), { icon: "download", ...options });
  }

  /**
   * Launches the task that follows a dry run, or an import that left rows unsaved.
   * @param {Task} task
   * @param {"for_real" | "repair"} kind
   * @param {(follower: Task) => void} show
   * @param {ButtonOptions} [options]
   */
  followButton(task, kind, show, options) {
    if (!task.allowed_links.includes(kind)) return undefined;
    const follow = async () => {
      const follower = await this.#launcher.launch({ link: { task_id: task.id, kind } });
      this.#ui.emit("task-launched", { task: follower });
      show(follower);
    };
    const label = kind === "repair" && task.progress.unread > 0 ? "follow.rest" : /** @type {const} */ (`follow.${kind}`);
    return this.#button(task, kind, this.#ui.t(label), follow, options);
  }

  /**
   * @param {Task} task
   * @param {() => void} done
   */
  dismissButton(task, done) {
    const { t, client, connection, router, focus } = this.#ui;
    const { id, admin } = connection.user ?? {};
    if (task.dismissed) return h("p.muted.dismissed", { tabindex: -1 }, t(admin ? "dismissed.admin" : "dismissed.mark"));
    if (!task.finished_at || task.parent_id || task.created_by.id !== id) return undefined;
    const dismiss = async () => {
      await client.json(apiPath("tasks", task.id), { method: "DELETE" });
      connection.removed(task.id);
      if (!admin || router.route.scope === "own") return done();
      // The row stays in an admin's list, so the panel stays to say why.
      connection.observe(await client.json(apiPath("tasks", task.id)));
      focus(".dismissed");
    };
    return this.#button(task, "dismiss", t("action.dismiss"), dismiss, { icon: "remove", props: { class: "quiet dismiss" } });
  }

  /**
   * One checkbox for each role that the task can be shared with.
   * @param {Task} task
   */
  sharingBoxes(task) {
    const { t, client, connection } = this.#ui;
    const busy = this.#underWay.get(task.id) === "share";
    return task.shareable_with.map((role) => {
      const shared = task.shared_with.includes(role);
      const json = { shared_with: shared ? task.shared_with.filter((other) => other !== role) : [...task.shared_with, role] };
      const save = async () => connection.changed(await client.json(apiPath("tasks", task.id), { method: "PATCH", json }));
      /** @param {Event} event The box shows only what the center has stored. */
      const onclick = (event) => {
        event.preventDefault();
        if (!busy) this.#run(task, "share", save);
      };
      return h("label.check", { key: role }, h("input", { type: "checkbox", checked: shared, onclick }), t("sharing.role", { role }));
    });
  }

  /** The dialog that confirms a cancel. It goes by itself if the task ends first. */
  view() {
    const { t, locale, connection } = this.#ui;
    const task = this.#confirming && connection.latest(this.#confirming);
    if (!task?.allowed_commands.includes("cancel")) return (this.#confirming = undefined);
    const close = () => this.#confirm(undefined);
    const cancel = () => {
      close();
      this.#send(task, "cancel");
    };
    const footer = [button(t("cancel.keep"), close, { props: { autofocus: true } }), button(t("cancel.confirm"), cancel, { look: "destructive" })];
    return modal(
      { title: t("cancel.title"), subtitle: dotted(titleOf(locale, task), aboutText(task)), shape: "narrow", closeLabel: t("action.close"), close, footer },
      h(
        "div.stack.tight",
        {},
        task.created_by.id !== connection.user?.id && h("p", {}, h("strong", {}, t("cancel.whose", { name: nameOf(task.created_by) }))),
        h("p", {}, cancelText(locale, task)),
        h("p.muted", {}, t("cancel.final")),
      ),
    );
  }

  /** @param {Task} task */
  #pendingCommand(task) {
    return commands.find((command) => command === this.#underWay.get(task.id)) ?? task.pending_command;
  }

  /** @param {Task | undefined} task */
  #confirm(task) {
    this.#confirming = task;
    this.#ui.update();
  }

  /**
   * @param {Task} task
   * @param {Command} command
   */
  #send(task, command) {
    const { client, connection } = this.#ui;
    return this.#run(task, command, async () => connection.changed(await client.json(apiPath("tasks", task.id, command), { method: "POST" })));
  }

  /**
   * @param {Task} task
   * @param {Action} action
   * @param {string} label
   * @param {() => Promise<unknown>} request
   * @param {ButtonOptions} [options]
   */
  #button(task, action, label, request, options) {
    return button(label, singleClick(() => this.#run(task, action, request)), { busy: this.#underWay.get(task.id) === action, ...options });
  }

  /**
   * @param {Task} task
   * @param {Action} action
   * @param {() => Promise<unknown>} request
   */
  async #run({ id }, action, request) {
    this.#underWay.set(id, action);
    this.#failures.delete(id);
    this.#ui.update();
    try {
      await request();
    } catch (error) {
      this.#failures.set(id, error instanceof ApiError ? error : new ApiError(0));
    }
    if (this.#underWay.get(id) === action) this.#underWay.delete(id);
    this.#ui.update();
  }
}
