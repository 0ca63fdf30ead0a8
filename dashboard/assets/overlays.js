import { Remote } from "./core/remote.js";
import { noOverlay } from "./core/router.js";
import { sleep } from "./core/timing.js";
import { button, modal } from "./core/widgets.js";
import { TaskActions } from "./tasks/actions.js";
import { kinds } from "./tasks/parts.js";

/** @import { Definition } from "./api/types.js" */
/** @import { Context } from "./core/context.js" */
/** @import { DetailPanel } from "./detail/panel.js" */
/** @import { FixDialog } from "./fix/dialog.js" */
/** @import { LaunchDialog, Presets } from "./launch/dialog.js" */
/** @import { SchedulePanel } from "./schedules/panel.js" */
/** @import { UndoDialog } from "./undo/dialog.js" */

// The other views follow the first screen, unless they are needed sooner.
const PRELOAD_DELAY = 500;

/** The panel and the dialogs that the route opens over any element. */
export class Overlays {
  /** @type {Remote<Definition[]>} */
  definitions;
  /** @type {typeof import("./views.js") | undefined} Undefined until they are loaded. */
  views;
  #ui;
  #presets;
  /** @type {DetailPanel | undefined} */
  #panel;
  /** @type {LaunchDialog | undefined} */
  #dialog;
  #dialogKey = "";
  /** @type {FixDialog | undefined} */
  #fix;
  /** @type {UndoDialog | undefined} */
  #undo;
  /** @type {SchedulePanel | undefined} */
  #schedules;
  #importFailed = false;

  /**
   * @param {Context} ui
   * @param {() => Presets} [presets]
   */
  constructor(ui, presets = () => ({})) {
    this.#ui = ui;
    this.#presets = presets;
    this.actions = new TaskActions(ui);
    this.definitions = new Remote(ui);
    ui.on("route", () => this.#follow());
    ui.on("refresh", () => {
      this.definitions.recover();
      this.#panel?.refresh();
      this.#dialog?.refresh();
      this.#fix?.refresh();
      this.#undo?.refresh();
    });
    ui.on("task", (task) => this.#panel?.changed(task));
    ui.signal.addEventListener("abort", () => this.#dialog?.dispose());
    sleep(PRELOAD_DELAY).then(() => this.#importViews());
    this.#follow();
  }

  view() {
    const parts = [this.#schedules, this.#panel, this.#dialog, this.#fix, this.#undo, this.actions];
    return [...parts.map((part) => part?.view()), this.#importFailed && this.#reloadNotice()];
  }

  /** Some browsers do not ask again for a module that they failed to get. */
  #reloadNotice() {
    const { t, router } = this.#ui;
    const footer = button(t("action.reload"), () => location.reload(), { look: "primary" });
    const parts = { title: t("error.partlyLoaded"), closeLabel: t("action.close"), close: () => router.go({ ...noOverlay, page: "" }), footer };
    return this.#needsViews && modal({ ...parts, shape: "narrow" });
  }

  loadDefinitions() {
    if (!this.definitions.loading) this.definitions.load(async () => (await this.#ui.client.json("definitions")).items);
  }

  get #needsViews() {
    const { route } = this.#ui.router;
    return Boolean(route.task || route.new || route.fix || route.undo || route.schedule) || route.page === "operations";
  }

  async #importViews() {
    const [views] = await Promise.all([import("./views.js").catch(() => undefined), this.#ui.locale.catalog.loaded]);
    this.#importFailed = !views;
    if (this.views || this.#ui.signal.aborted) return;
    this.views = views;
    if (views) this.#follow();
    this.#ui.update();
  }

  #follow() {
    const ui = this.#ui;
    const { route } = ui.router;
    if (!this.views) {
      if (this.#needsViews) this.#importViews();
      return;
    }
    if ((route.task || route.undo) && !this.definitions.value) this.loadDefinitions();
    if (route.task !== this.#panel?.id) this.#panel = route.task ? new this.views.DetailPanel(ui, this.actions, this.definitions, route.task) : undefined;
    else this.#panel.refresh();
    if (route.fix !== this.#fix?.id) this.#fix = route.fix ? new this.views.FixDialog(ui, route.fix) : undefined;
    if (route.undo !== this.#undo?.id) this.#undo = route.undo ? new this.views.UndoDialog(ui, this.definitions, route.undo) : undefined;
    if (route.schedule) this.#schedules ??= new this.views.SchedulePanel(ui);
    this.#schedules?.follow();

    const kind = kinds.find((name) => name === route.new.toUpperCase());
    const key = kind ? JSON.stringify([kind, route.definition, route.corrects]) : "";
    if (key === this.#dialogKey) return;
    // Whether a worker is there may have changed since the page was opened.
    if (!this.#dialogKey) this.loadDefinitions();
    this.#dialog?.dispose();
    this.#dialogKey = key;
    this.#dialog = kind && new this.views.LaunchDialog(ui, this.actions, this.definitions, kind, route.corrects ? {} : this.#presets());
  }
}
