import { apiPath } from "../api/client.js";
import { Launcher } from "../api/launcher.js";
import { h } from "../core/dom.js";
import { icon } from "../core/icons.js";
import { Remote, isOutage } from "../core/remote.js";
import { noOverlay } from "../core/router.js";
import { banner, button, modal, placeholder } from "../core/widgets.js";
import { kindIcons, titleOf } from "../tasks/parts.js";
import { aboutText } from "../tasks/wording.js";
import { ImportForm } from "./import-form.js";
import { LaunchResult } from "./result.js";
import { RunForm } from "./run-form.js";

/** @import { Definition, Kind, Task } from "../api/types.js" */
/** @import { Context } from "../core/context.js" */
/** @import { Child, Props } from "../core/dom.js" */
/** @import { TaskActions } from "../tasks/actions.js" */

/** @typedef {{ service?: string, definition?: string, subject?: string, params?: unknown }} Presets What a host page has settled. */
/** @typedef {{ body: Child, footer?: Child, wide?: boolean, props?: Props }} Step */
/**
 * @typedef {object} Submitter How a form launches its task.
 * @property {(launch: object) => Promise<boolean>} submit
 * @property {(schedule: object) => void} schedule Makes a schedule instead.
 * @property {boolean} busy
 * @property {Child} problem Why the last launch failed.
 */

/** The import, export and process dialogs: choose a definition, fill in its form, see what came of it. */
export class LaunchDialog {
  #ui;
  #actions;
  #definitions;
  #kind;
  #presets;
  #launcher;
  /** @type {Remote<Task | undefined>} A new schedule has no task. */
  #launch;
  /** @type {Remote<Task>} The task whose form is opened again, to correct its file or its filter. */
  #earlier;
  /** @type {ImportForm | RunForm | undefined} */
  #form;
  /** @type {LaunchResult | undefined} */
  #result;

  /**
   * @param {Context} ui
   * @param {TaskActions} actions
   * @param {Remote<Definition[]>} definitions
   * @param {Kind} kind
   * @param {Presets} presets
   */
  constructor(ui, actions, definitions, kind, presets) {
    this.#ui = ui;
    this.#actions = actions;
    this.#definitions = definitions;
    this.#kind = kind;
    this.#presets = presets;
    this.#launcher = new Launcher(ui.connection);
    this.#launch = new Remote(ui);
    this.#earlier = new Remote(ui);
    const { corrects, launched } = ui.router.route;
    if (launched) this.#resume(launched);
    if (corrects) this.#earlier.load(() => ui.client.json(apiPath("tasks", corrects)));
    ui.focus("dialog h2");
  }

  refresh() {
    this.#result?.refresh();
    this.#earlier.recover();
    if (this.#form instanceof ImportForm) this.#form.recover();
    // Only the user repeats a launch.
    if (isOutage(this.#launch.error)) this.#launch.clear();
  }

  dispose() {
    if (this.#form instanceof ImportForm) this.#form.discard();
  }

  view() {
    const { t, locale, router } = this.#ui;
    const { route } = router;
    const offered = this.#offered();
    const definition = offered.find((one) => `${one.service}/${one.name}` === route.definition) ?? (offered.length === 1 && !route.definition ? offered[0] : undefined);
    const { body, footer, wide, props } = this.#result?.view() ?? (definition ? this.#formStep(definition, offered.length > 1) : this.#pickStep(offered));
    const task = this.#result?.task;
    return modal(
      {
        title: task ? titleOf(locale, task) : (definition?.title ?? t(`pick.${this.#kind}`)),
        subtitle: task ? aboutText(task) : route.corrects && this.#kind === "IMPORT" && t("import.correcting"),
        shape: wide ? "wide" : undefined,
        closeLabel: t("action.close"),
        close: () => router.go(noOverlay),
        footer,
        props,
        step: task?.id ?? route.definition,
      },
      body,
    );
  }

  #offered() {
    const { service, definition: name } = this.#presets;
    return (this.#definitions.value ?? []).filter(
      (one) => one.kind === this.#kind && (!service || one.service === service) && (!name || one.name === name),
    );
  }

  /**
   * @param {Definition[]} offered
   * @returns {Step}
   */
  #pickStep(offered) {
    const { t, router } = this.#ui;
    const severalServices = offered.some(({ service }) => service !== offered[0].service);
    const choices = offered.map(({ service, name, title }) =>
      h(
        "li",
        {},
        h(
          "a.choice",
          router.link({ definition: `${service}/${name}`, corrects: "" }),
          h("span.emblem.info", {}, icon(kindIcons[this.#kind])),
          h("span.grow", {}, h("strong", {}, title), severalServices && h("span.muted", {}, ` · ${service}`)),
          icon("next"),
        ),
      ),
    );
    const none = placeholder("lock", t("pick.none"), t("pick.noneHint"));
    return { body: this.#definitions.view(() => (offered.length > 0 ? h("ul.stack.tight", {}, choices) : none)) };
  }

  /**
   * @param {Definition} definition
   * @param {boolean} canGoBack
   * @returns {Step}
   */
  #formStep(definition, canGoBack) {
    if (this.#ui.router.route.launched && this.#launch.loading) return { body: this.#launch.view(() => undefined) };
    const ui = this.#ui;
    const { t, router } = ui;
    const earlier = this.#earlier.value;
    if (router.route.corrects && !earlier) return { body: this.#earlier.view(() => undefined) };
    this.#form ??= new (this.#kind === "IMPORT" ? ImportForm : RunForm)(ui, definition, this.#presets.params, earlier);
    const named = { service: definition.service, definition: definition.name, subject: earlier?.subject ?? this.#presets.subject };
    const { body, footer, wide, props } = this.#form.view({
      busy: this.#launch.loading,
      problem: this.#launch.error && h("div.refusal", { tabindex: -1 }, ui.problem(this.#launch.error)),
      submit: (launch) => this.#submit({ ...named, ...launch }),
      schedule: (schedule) => this.#schedule({ ...named, ...schedule }),
    });
    const back = canGoBack && !earlier && button(t("action.back"), () => router.go({ definition: "" }), { icon: "previous", look: "quiet" });
    return {
      wide,
      props,
      body: [!definition.available && banner("warning", t("launch.unavailable")), body],
      footer: (back || footer) && [back && h("div.back", {}, back), footer],
    };
  }

  /** @param {object} launch */
  async #submit(launch) {
    this.#launch.clear();
    const launched = await this.#launch.load(() => this.#launcher.launch(launch));
    const task = this.#launch.value;
    if (task) {
      this.#ui.emit("task-launched", { task });
      this.#show(task);
    } else {
      this.#ui.focus(".refusal");
    }
    return launched;
  }

  /** @param {object} schedule */
  async #schedule(schedule) {
    const { router, focus } = this.#ui;
    this.#launch.clear();
    const made = await this.#launch.load(async () => {
      const { id } = await this.#launcher.post("schedules", schedule);
      if (router.route.new) router.go({ ...noOverlay, schedule: id }, { replace: true });
      return undefined;
    });
    if (!made) focus(".refusal");
  }

  /**
   * Shows again the task that the dialog had launched before a sign-in or a reload.
   * @param {string} id
   */
  async #resume(id) {
    const { client, connection, signal } = this.#ui;
    await this.#launch.load(async () => connection.observe(await client.json(apiPath("tasks", id))));
    if (!signal.aborted) this.#show(this.#launch.value);
  }

  /** @param {Task | undefined} task Undefined to return to the form. */
  #show(task) {
    const { router } = this.#ui;
    if (router.route.new) router.go({ launched: task?.id ?? "" }, { replace: true });
    this.#result = task && new LaunchResult(this.#ui, this.#actions, this.#definitions, task, (next) => this.#show(next));
    this.#ui.focus("dialog h2");
  }
}
