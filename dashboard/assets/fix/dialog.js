import { apiPath } from "../api/client.js";
import { Launcher } from "../api/launcher.js";
import { h } from "../core/dom.js";
import { Remote, isOutage } from "../core/remote.js";
import { noOverlay } from "../core/router.js";
import { banner, button, modal, singleClick } from "../core/widgets.js";
import { titleOf } from "../tasks/parts.js";
import { isSync, needsCompleteList } from "../tasks/states.js";
import { aboutText, dotted } from "../tasks/wording.js";
import { Edits, isCorrected } from "./edits.js";
import { Grid } from "./grid.js";

/** @import { EditableRows, Options, Task, Upload } from "../api/types.js" */
/** @import { Context } from "../core/context.js" */
/** @typedef {{ task: Task, rejected: EditableRows, edits: Edits, grid: Grid }} Opened */

/** An import's rejected rows, to be corrected and imported without a file. */
export class FixDialog {
  #ui;
  #launcher;
  /** @type {Remote<Opened>} */
  #opened;
  /** @type {Remote<Task>} */
  #launch;
  #dryRun = false;
  #confirmingDiscard = false;
  /** @type {{ edits: string, upload: Upload & { options: Options } } | undefined} Kept, so that a launch that got no answer is repeated exactly. */
  #copy;

  /**
   * @param {Context} ui
   * @param {string} id
   */
  constructor(ui, id) {
    this.id = id;
    this.#ui = ui;
    this.#launcher = new Launcher(ui.connection);
    this.#launch = new Remote(ui);
    this.#opened = new Remote(ui);
    this.#opened.load(async () => {
      const [task, rejected] = await Promise.all([ui.client.json(apiPath("tasks", id)), ui.client.json(apiPath("tasks", id, "rejected-rows"))]);
      const edits = new Edits(ui, id, rejected);
      return { task, rejected, edits, grid: new Grid(ui, rejected, edits) };
    });
    ui.focus("dialog h2");
  }

  refresh() {
    this.#opened.recover();
    // Only the user repeats a launch.
    if (isOutage(this.#launch.error)) this.#launch.clear();
  }

  view() {
    const { t, locale, router } = this.#ui;
    const opened = this.#opened.value;
    return modal(
      {
        title: t("fix.title"),
        subtitle: opened && dotted(titleOf(locale, opened.task), aboutText(opened.task)),
        shape: "full",
        closeLabel: t("action.close"),
        close: () => router.go(noOverlay),
        props: { onkeydown: (event) => event.target.localName === "h2" && opened?.grid.enter(event) },
        footer: opened ? this.#footer(opened) : h("a.button", this.#ui.taskLink(this.id), t("action.details")),
      },
      this.#opened.view((value) => this.#body(value)),
    );
  }

  /** @param {Opened} opened */
  #body({ task, rejected, edits, grid }) {
    const ui = this.#ui;
    const { t } = ui;
    return [
      h("p", {}, t(`fix.${rejected.takes}`), " ", h("span.muted", {}, t("fix.keys"))),
      edits.startsWithLeftOut && banner("info", t("fix.duplicates")),
      needsCompleteList(task) && edits.all.some((edit) => edit.leave_out) && banner("warning", t("fix.completeList")),
      this.#launch.error && h("div.refusal", { tabindex: -1 }, ui.problem(this.#launch.error)),
      grid.view(),
    ];
  }

  /** @param {Opened} opened */
  #footer(opened) {
    const { t, update } = this.#ui;
    const { task, rejected, edits } = opened;
    const leftOut = edits.all.filter((edit) => edit.leave_out).length;
    const corrected = edits.all.filter((edit) => !edit.leave_out && isCorrected(edit)).length;
    const tally = t("fix.tally", { corrected, leftOut, unchanged: rejected.rows.length - corrected - leftOut });
    const discard = singleClick(() => {
      if (this.#confirmingDiscard) edits.discard();
      this.#confirmingDiscard = !this.#confirmingDiscard;
      update();
    });
    const keep = () => {
      this.#confirmingDiscard = false;
      update();
    };
    // A sync shows what it would remove before it does.
    const removesRows = isSync(task) && needsCompleteList(task);
    const dryRunFirst = task.dry_run || removesRows;
    /** @param {boolean} dryRun What follows a dry run is real only if the user asks for that. */
    const launchButton = (dryRun) =>
      button(t(dryRun ? "control.dry_run" : task.dry_run ? "follow.for_real" : "launch.IMPORT"), () => this.#submit(opened, dryRun), {
        look: dryRun === dryRunFirst ? "primary" : undefined,
        busy: this.#launch.loading && this.#dryRun === dryRun,
        blocked: this.#launch.loading,
        // Enter leads here from the last marked cell, and must not go on to launch if it is held down.
        props: { onkeydown: (event) => event.repeat && event.key === "Enter" && event.preventDefault() },
      });
    return [
      h("p.grow.small.tally", { role: "status" }, tally),
      button(t(this.#confirmingDiscard ? "fix.discardSure" : "fix.discard"), discard, {
        look: this.#confirmingDiscard ? "destructive" : "quiet",
        blocked: !edits.isTouched,
        props: { onblur: keep },
      }),
      rejected.allows_dry_run ? [!removesRows && launchButton(!dryRunFirst), launchButton(dryRunFirst)] : launchButton(false),
    ];
  }

  /**
   * @param {Opened} opened
   * @param {boolean} dryRun
   */
  async #submit({ task, edits }, dryRun) {
    const ui = this.#ui;
    this.#dryRun = dryRun;
    await this.#launch.load(async () => {
      const { id, options } = await this.#correctedCopy(edits);
      const { service, definition, params, subject } = task;
      const link = needsCompleteList(task) ? undefined : { task_id: task.id, kind: "correction" };
      return this.#launcher.launch({ service, definition, params, subject, upload_id: id, options: { ...options, dry_run: dryRun }, link });
    });
    const launched = this.#launch.value;
    if (!launched) return ui.focus(".refusal");
    ui.emit("task-launched", { task: launched });
    if (ui.router.route.fix === this.id) ui.openTask(launched.id);
  }

  /** @param {Edits} edits */
  async #correctedCopy({ all }) {
    const { client } = this.#ui;
    const edits = JSON.stringify(all);
    if (this.#copy?.edits !== edits) {
      // One that a task uses, or that cannot be deleted now, expires by itself.
      if (this.#copy) client.send(apiPath("uploads", this.#copy.upload.id), { method: "DELETE" }).catch(() => {});
      this.#copy = undefined;
      this.#copy = { edits, upload: await client.json(apiPath("tasks", this.id, "corrected-file"), { method: "POST", json: { edits: all } }) };
    }
    return this.#copy.upload;
  }
}
