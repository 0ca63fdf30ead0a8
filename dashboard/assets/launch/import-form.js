import { ApiError, apiPath } from "../api/client.js";
import { h } from "../core/dom.js";
import { icon } from "../core/icons.js";
import { Remote } from "../core/remote.js";
import { banner, button, field, waitingBar } from "../core/widgets.js";
import { importsTable, needsCompleteList } from "../tasks/states.js";
import { FilePicker } from "./file-picker.js";
import { ParamsForm } from "./params-form.js";
import { Review } from "./review.js";

/** @import { Definition, Task, Upload } from "../api/types.js" */
/** @import { Context } from "../core/context.js" */
/** @import { Step, Submitter } from "./dialog.js" */

/**
 * @typedef {object} Chosen A file, on its way from the user's disk to a task.
 * @property {File} file
 * @property {AbortController} abort
 * @property {number} [fraction] How much has been sent, where that is known.
 * @property {Review} [review]
 * @property {boolean} [used] A task has been launched on it.
 */

/** The form of an import: choose a file, upload it, check how it is read. */
export class ImportForm {
  #ui;
  #definition;
  #earlier;
  #params;
  #picker;
  /** @type {Remote<Upload>} */
  #upload;
  /** @type {Chosen | undefined} */
  #chosen;
  #maxErrors = "";
  #dryRun = false;

  /**
   * @param {Context} ui
   * @param {Definition} definition
   * @param {unknown} params
   * @param {Task} [earlier] The import that this one corrects.
   */
  constructor(ui, definition, params, earlier) {
    this.#ui = ui;
    this.#definition = definition;
    this.#earlier = earlier;
    this.#params = new ParamsForm(ui, definition, earlier?.params ?? params);
    this.#picker = new FilePicker(ui, definition, (file) => this.#choose(file));
    this.#upload = new Remote(ui);
  }

  /** Goes on with what an outage stopped. */
  recover() {
    this.#picker.recover();
    this.#upload.recover();
    this.#chosen?.review?.recover();
  }

  /** Stops the upload, or deletes it unless a task needs it. */
  discard() {
    const upload = this.#upload.value;
    this.#chosen?.abort.abort();
    this.#chosen?.review?.stop();
    if (upload && !this.#chosen?.used && !this.#ui.signal.aborted) {
      // One that cannot be deleted now expires by itself.
      this.#ui.client.send(apiPath("uploads", upload.id), { method: "DELETE" }).catch(() => {});
    }
    this.#chosen = undefined;
    this.#upload.clear();
  }

  /**
   * @param {Submitter} submitter
   * @returns {Step}
   */
  view(submitter) {
    return { ...this.#step(submitter), props: this.#picker.dropTarget };
  }

  /**
   * @param {Submitter} submitter
   * @returns {Step}
   */
  #step(submitter) {
    const ui = this.#ui;
    const { t } = ui;
    const chosen = this.#chosen;
    const { error, value: upload } = this.#upload;
    const earlier = this.#earlier;
    if (!chosen || error) {
      const takes = earlier && (needsCompleteList(earlier) ? "list" : earlier.correction_takes);
      const problem = chosen && ui.problem(error, error?.status ? undefined : () => this.#choose(chosen.file));
      return { body: [problem ?? (takes && banner("info", t(`way.${takes}Hint`))), this.#picker.view()] };
    }
    const { review } = chosen;
    if (!review || !upload) return { body: [this.#fileCard(chosen), this.#progress(chosen)] };

    // What follows a dry run is real only if the user asks for that.
    const rehearsing = Boolean(earlier?.dry_run);
    // A table's dry run shows what would change, so it comes first. Before a sync it cannot be left out.
    const isTable = importsTable(this.#definition);
    const dryRunFirst = rehearsing || isTable;
    const removesRows = isTable && this.#params.current.mode === "sync" && !review.corrects;
    /** @param {boolean} dryRun */
    const launchButton = (dryRun) =>
      button(t(dryRun ? "control.dry_run" : rehearsing ? "follow.for_real" : "launch.IMPORT"), () => this.#launch(submitter, chosen, upload, dryRun), {
        look: dryRun === dryRunFirst ? "primary" : undefined,
        busy: submitter.busy && this.#dryRun === dryRun,
        blocked: submitter.busy || !review.isReady,
        props: { title: dryRun && t("import.dryRunHint") },
      });
    return {
      wide: true,
      body: [this.#fileCard(chosen), review.view(), review.hasColumns && this.#settings(), submitter.problem],
      footer: this.#definition.allows_dry_run
        ? [isTable && h("p.grow.small.muted.tally", {}, t(removesRows ? "import.syncFirst" : "import.changesFirst")), !removesRows && launchButton(!dryRunFirst), launchButton(dryRunFirst)]
        : launchButton(false),
    };
  }

  /** @param {File} file */
  async #choose(file) {
    const ui = this.#ui;
    const { t, locale, client } = ui;
    this.discard();
    /** @type {Chosen} */
    const chosen = { file, abort: new AbortController() };
    this.#chosen = chosen;
    ui.focus("dialog h2");
    await this.#upload.load(async () => {
      // A browser reports a refusal in mid-upload as a broken connection.
      const { max_file_bytes: limit } = await client.json("");
      if (file.size > limit) throw new ApiError(413, { detail: t("import.tooLarge", { size: locale.bytes(file.size), limit: locale.bytes(limit) }) });
      const upload = await client.upload(file, chosen.abort.signal, (fraction) => {
        chosen.fraction = fraction;
        ui.update();
      });
      chosen.review = new Review(ui, this.#definition, upload, this.#earlier);
      return upload;
    });
  }

  /**
   * @param {Submitter} submitter
   * @param {Chosen} chosen
   * @param {Upload} upload
   * @param {boolean} dryRun
   */
  async #launch({ submit }, chosen, upload, dryRun) {
    if (!this.#maxErrorsFits) return this.#ui.focus("[name=max_errors]");
    const params = this.#params.read();
    if (!params) return;
    this.#dryRun = dryRun;
    const { used } = chosen;
    chosen.used = true;
    const corrects = chosen.review?.corrects;
    const launched = await submit({
      params,
      upload_id: upload.id,
      options: { ...chosen.review?.options, max_errors: this.#maxErrors ? Number(this.#maxErrors) : undefined, dry_run: dryRun },
      link: corrects && { task_id: corrects, kind: "correction" },
    });
    chosen.used = used || launched;
  }

  get #maxErrorsFits() {
    return /^\d{0,15}$/.test(this.#maxErrors);
  }

  /** @param {Chosen} chosen */
  #fileCard({ file, review }) {
    const { t, locale, focus } = this.#ui;
    const change = () => {
      this.discard();
      focus("[type=file]");
    };
    return h(
      "div.file-card",
      {},
      h("span.emblem.info", {}, icon("file")),
      h("div.grow", {}, h("p.clip", { title: file.name }, h("strong", {}, file.name)), h("p.small.muted", {}, locale.bytes(file.size))),
      button(t(review ? "import.changeFile" : "import.stopUpload"), change),
    );
  }

  /** @param {Chosen} chosen */
  #progress({ fraction }) {
    const { t, locale } = this.#ui;
    return waitingBar(t("import.uploading"), fraction === undefined ? undefined : { fraction, text: locale.percent(fraction) });
  }

  #settings() {
    const { t, update } = this.#ui;
    const { atomic, max_errors: usual } = this.#definition;
    /** @param {{ target: HTMLInputElement }} event */
    const oninput = ({ target }) => {
      this.#maxErrors = target.value.trim();
      update();
    };
    const fits = this.#maxErrorsFits;
    const input = h("input", { name: "max_errors", inputmode: "numeric", autocomplete: "off", placeholder: usual ?? t("import.noLimit"), value: this.#maxErrors, "aria-invalid": !fits, oninput });
    const limit = !atomic && h("div.field", {}, field(t("control.max_errors"), input), !fits && h("p.small.danger.toned", {}, t("form.integer")));
    return [
      (limit || !this.#params.isEmpty) && h("section.stack.tight", {}, h("h3", {}, t("import.settings")), this.#params.view(limit)),
      atomic && banner("info", t("import.atomic")),
    ];
  }
}
