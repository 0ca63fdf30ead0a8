import { apiPath } from "../api/client.js";
import { h } from "../core/dom.js";
import { Remote } from "../core/remote.js";
import { banner, button, field, modal, select, table } from "../core/widgets.js";
import { figures } from "../tasks/parts.js";
import { dotted } from "../tasks/wording.js";

/** @import { Delivery, Page, Webhook, WebhooksHealth } from "../api/types.js" */
/** @import { Context } from "../core/context.js" */

const PAGE_SIZE = 50;
const ends = /** @type {const} */ (["COMPLETED", "COMPLETED_WITH_ERRORS", "FAILED", "CANCELLED"]);
const filters = /** @type {const} */ (["service", "definition", "tenant"]);
const tones = /** @type {const} */ ({ pending: "warning", delivered: "success", failed: "danger" });

/** The URLs that are called when tasks end, and their deliveries. */
export class Webhooks {
  #ui;
  /** @type {Remote<{ items: Webhook[] }>} */
  #list;
  /** @type {Remote<Page<Delivery>>} */
  #deliveries;
  /** @type {Remote<Webhook | undefined>} What the open dialog has asked for. */
  #request;
  /** @type {{ name: "add" } | { name: "delete" | "deliveries", webhook: Webhook } | undefined} */
  #dialog;
  #shown = { status: "", cursor: "" };

  /** @param {Context} ui */
  constructor(ui) {
    this.#ui = ui;
    this.#list = new Remote(ui);
    this.#deliveries = new Remote(ui);
    this.#request = new Remote(ui);
  }

  load() {
    const { client } = this.#ui;
    const dialog = this.#dialog;
    this.#list.load(() => client.json("control/webhooks"));
    if (dialog?.name !== "deliveries") return;
    this.#deliveries.load(() => client.json(apiPath("control", "webhooks", dialog.webhook.id, "deliveries"), { query: { ...this.#shown, limit: PAGE_SIZE } }));
  }

  /** @param {WebhooksHealth} [health] */
  view(health) {
    const { t, locale } = this.#ui;
    const dialog = this.#dialog;
    return h(
      "section.card.padded.stack",
      {},
      h(
        "div.cluster.spread",
        {},
        h("div.stack.tight", {}, h("h2", {}, t("hook.title")), h("p.muted", {}, t("hook.hint"))),
        button(t("hook.add"), () => this.#open({ name: "add" }), { icon: "plus" }),
      ),
      health?.registered
        ? figures([
            [t("hook.pending"), locale.number(health.pending)],
            [t("hook.failed"), locale.number(health.failed), health.failed > 0 && "danger"],
            [t("ops.longestWait"), health.oldest_pending_seconds ? locale.duration(health.oldest_pending_seconds) : "—"],
          ])
        : undefined,
      this.#list.view(({ items }) => items.length > 0 && h("ul.stack", {}, items.map((webhook) => this.#row(webhook)))),
      dialog?.name === "add" && this.#form(),
      dialog?.name === "delete" && this.#confirmation(dialog.webhook),
      dialog?.name === "deliveries" && this.#history(dialog.webhook),
    );
  }

  /** @param {Webhook} webhook */
  #row(webhook) {
    const { t } = this.#ui;
    const matches = dotted(...filters.map((name) => webhook[name] && `${t(`hook.${name}`)}: ${webhook[name]}`), ...webhook.status.map((status) => t(`status.${status}`)));
    const counts = /** @type {const} */ (["pending", "failed"]).map((status) => webhook[status] > 0 && h("span.pill", { class: tones[status] }, `${t(`hook.${status}`)}: ${webhook[status]}`));
    return h(
      "li.letter.cluster.spread",
      { key: webhook.id },
      h("div", {}, h("strong", {}, webhook.url), h("p.small.muted", {}, matches || t("hook.everyTask"))),
      h(
        "div.cluster",
        {},
        counts,
        button(t("hook.deliveries"), () => this.#open({ name: "deliveries", webhook })),
        button(t("action.delete"), () => this.#open({ name: "delete", webhook }), { icon: "remove", look: "quiet" }),
      ),
    );
  }

  #form() {
    const { t } = this.#ui;
    const parts = { title: t("hook.add"), ...this.#closing() };
    const secret = this.#request.value?.secret;
    if (secret) {
      const shown = h("input", { readonly: true, value: secret, mounted: (input) => (input.focus(), input.select()) });
      return modal({ ...parts, step: "secret", footer: button(t("action.close"), parts.close) }, banner("warning", t("hook.secretHint")), field(t("hook.secret"), shown));
    }
    /** @param {SubmitEvent & { target: HTMLFormElement }} event */
    const add = (event) => {
      event.preventDefault();
      const form = new FormData(event.target);
      if (!this.#request.loading) this.#send("POST", [], { ...Object.fromEntries(form), status: form.getAll("status") });
    };
    const footer = button(t("hook.register"), () => {}, { look: "primary", busy: this.#request.loading, props: { type: "submit", form: "webhook" } });
    const checks = ends.map((status) => h("label.check", {}, h("input", { type: "checkbox", name: "status", value: status }), t(`status.${status}`)));
    return modal(
      { ...parts, footer },
      h(
        "form.stack",
        { id: "webhook", novalidate: true, onsubmit: add },
        field("URL", h("input", { name: "url", type: "url", autofocus: true })),
        h("p.muted", {}, t("hook.filtersHint")),
        h("div.fields", {}, filters.map((name) => field(t(`hook.${name}`), h("input", { name })))),
        h("fieldset", {}, h("legend", {}, t("hook.endedAs")), checks),
        this.#ui.problem(this.#request.error),
      ),
    );
  }

  /** @param {Webhook} webhook */
  #confirmation({ id, url }) {
    const { t } = this.#ui;
    const parts = this.#closing();
    const remove = async () => (await this.#send("DELETE", [id])) && parts.close();
    const footer = [button(t("dead.keep"), parts.close, { props: { autofocus: true } }), button(t("action.delete"), remove, { look: "destructive", busy: this.#request.loading })];
    return modal({ ...parts, title: t("hook.confirm"), subtitle: url, shape: "narrow", footer }, h("p", {}, t("hook.confirmHint")), this.#ui.problem(this.#request.error));
  }

  /** @param {Webhook} webhook */
  #history({ id, url }) {
    const { t, locale } = this.#ui;
    /** @type {(status: string, cursor?: string) => void} */
    const show = (status, cursor = "") => {
      this.#shown = { status, cursor };
      this.load();
    };
    /** @param {Delivery["attempts"][number]} attempt */
    const outcome = ({ at, status, error }) => h("p.prose.small", {}, dotted(locale.dateTime(at), error || `HTTP ${status}`));
    /** @param {Delivery} delivery */
    const attempts = ({ attempts: all }) => [
      all.slice(-1).map(outcome),
      all.length > 1 && h("details", {}, h("summary.small", {}, t("dead.attempts", { count: all.length })), all.map(outcome)),
    ];
    /** @type {Parameters<typeof table<Delivery>>[1]} */
    const columns = [
      { title: t("hook.task"), cell: (delivery) => [h("p", {}, t(`status.${delivery.task_status}`)), h("code.small", {}, delivery.task_id)] },
      { title: t("hook.delivery"), cell: ({ status }) => h("span.pill", { class: tones[status] }, t(`hook.${status}`)) },
      { title: t("hook.lastAttempt"), cell: attempts },
      { title: t("hook.nextAttempt"), cell: (delivery) => [
        delivery.next_attempt_at && h("p.small", {}, locale.dateTime(delivery.next_attempt_at)),
        button(t("hook.retry"), () => this.#send("POST", [id, "deliveries", delivery.id, "retry"])),
      ] },
    ];
    const { status, cursor } = this.#shown;
    return modal(
      { ...this.#closing(), title: t("hook.deliveries"), subtitle: url, shape: "wide" },
      h("div.fields", {}, field(t("hook.delivery"), select(status, [["", t("hook.all")], ["pending", t("hook.pending")], ["failed", t("hook.failed")]], show, { name: "delivery" }))),
      this.#ui.problem(this.#request.error),
      this.#deliveries.view(({ items, next_cursor: next }) => [
        items.length > 0 ? table(t("hook.deliveries"), columns, items) : h("p.muted", {}, t("hook.noDeliveries")),
        h("div.cluster", {}, cursor && button(t("hook.newest"), () => show(status)), next && button(t("hook.older"), () => show(status, next))),
      ]),
    );
  }

  #closing() {
    return { closeLabel: this.#ui.t("action.close"), close: () => this.#open() };
  }

  /** @param {{ name: "add" } | { name: "delete" | "deliveries", webhook: Webhook }} [dialog] */
  #open(dialog) {
    this.#dialog = dialog;
    this.#shown = { status: "", cursor: "" };
    this.#request.clear();
    this.#deliveries.clear();
    this.load();
  }

  /**
   * @param {string} method
   * @param {string[]} path
   * @param {object} [json]
   */
  async #send(method, path, json) {
    const done = await this.#request.load(() => this.#ui.client.json(apiPath("control", "webhooks", ...path), { method, json }));
    this.load();
    return done;
  }
}
