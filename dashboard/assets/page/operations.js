import { h } from "../core/dom.js";
import { icon } from "../core/icons.js";
import { Remote } from "../core/remote.js";
import { every } from "../core/timing.js";
import { banner, button, placeholder, table } from "../core/widgets.js";
import { figures, statusLooks } from "../tasks/parts.js";
import { dotted } from "../tasks/wording.js";
import { DeadLetters } from "./dead-letters.js";
import { Webhooks } from "./webhooks.js";

/** @import { Health, Reconciliation, SchedulesHealth, ServiceHealth, Status } from "../api/types.js" */
/** @import { Context } from "../core/context.js" */

const REFRESH_INTERVAL = 5000;
const tones = /** @type {const} */ ({ ok: "success", degraded: "warning", down: "danger" });
const statuses = /** @type {Status[]} */ (Object.keys(statusLooks));

/** The operators' page: each service's health, a sweep on demand, schedules, dead letters and webhooks. */
export class Operations {
  #ui;
  /** @type {Remote<Health>} */
  #health;
  /** @type {Remote<Reconciliation>} */
  #reconciliation;
  #deadLetters;
  #webhooks;

  /** @param {Context} ui */
  constructor(ui) {
    this.#ui = ui;
    this.#health = new Remote(ui);
    this.#reconciliation = new Remote(ui);
    this.#deadLetters = new DeadLetters(ui, () => this.#load());
    this.#webhooks = new Webhooks(ui);
    ui.on("route", () => this.#load());
    every(REFRESH_INTERVAL, ui.signal, () => !document.hidden && !this.#health.loading && this.#load());
    this.#load();
  }

  view() {
    const ui = this.#ui;
    const { t, client } = ui;
    const reconcile = async () => {
      this.#reconciliation.clear();
      await this.#reconciliation.load(() => client.json("control/reconcile", { method: "POST" }));
      this.#load();
    };
    return h(
      "div.stack",
      {},
      h(
        "div.cluster.spread",
        {},
        h("h1", {}, t("ops.title")),
        h(
          "div.cluster",
          {},
          h("a.button", { href: client.url("admin/queues/") }, icon("external"), t("ops.queues")),
          button(t("ops.reconcile"), reconcile, { look: "primary", icon: "retry", busy: this.#reconciliation.loading }),
        ),
      ),
      ui.problem(this.#reconciliation.error),
      this.#reconciliation.value && this.#report(this.#reconciliation.value),
      this.#health.view(({ redis, event_stream_lag: lag, problems, services, schedules }) => [
        ui.problem(this.#health.error),
        !redis && banner("danger", t("ops.redisDown")),
        problems.map(({ detail }) => banner("danger", detail)),
        lag > 0 && h("p.muted", {}, t("ops.eventLag", { count: lag })),
        services.length > 0 ? services.map((service) => this.#service(service)) : h("div.card", {}, placeholder("process", t("ops.noServices"), t("ops.noServicesHint"))),
        schedules && this.#schedules(schedules),
      ]),
      this.#deadLetters.view(),
      this.#webhooks.view(this.#health.value?.webhooks),
    );
  }

  #load() {
    if (this.#ui.router.route.page !== "operations") return;
    this.#health.load(() => this.#ui.client.json("control/health"));
    this.#deadLetters.load();
    this.#webhooks.load();
  }

  /** @param {Reconciliation} report */
  #report({ events_relayed: events, commands_published: commands, services }) {
    const { t } = this.#ui;
    return banner(
      services.every(({ answered }) => answered) ? "success" : "warning",
      h("p", {}, h("strong", {}, t("ops.reconciled")), " ", t("ops.centerDid", { events, commands })),
      services.map((swept) => {
        const did = { leases: swept.leases_recovered, tasks: swept.tasks_redispatched, events: swept.events_published, expired: swept.tasks_expired };
        const corrected = swept.tasks_corrected > 0 && ` ${t("ops.corrected", { count: swept.tasks_corrected })}`;
        return h("p", {}, h("strong", {}, swept.service), " — ", swept.answered ? t("ops.serviceDid", did) : t("ops.noAnswer"), corrected);
      }),
    );
  }

  /** @param {SchedulesHealth} health */
  #schedules({ active, paused, overdue, oldest_due_seconds: oldest }) {
    const { t, locale } = this.#ui;
    return h(
      "section.card.padded.stack",
      {},
      h("div.stack.tight", {}, h("h2", {}, t("schedule.title")), h("p.muted", {}, t("ops.schedulesHint"))),
      figures([
        [t("ops.schedulesActive"), locale.number(active)],
        [t("status.PAUSED"), locale.number(paused)],
        [t("ops.schedulesOverdue"), locale.number(overdue), overdue > 0 && "danger"],
        [t("ops.longestWait"), oldest ? locale.duration(oldest) : "—"],
      ]),
    );
  }

  /** @param {ServiceHealth} health */
  #service(health) {
    const { t, locale } = this.#ui;
    const { service, status, workers, tasks, oldest_unsent_event_seconds: oldest } = health;
    /** @param {number | null} value */
    const count = (value) => (value === null ? "—" : locale.number(value));
    return h(
      "section.card.padded.stack",
      { key: service },
      h(
        "div.stack.tight",
        {},
        h("div.cluster", {}, h("h2", {}, service), h("span.pill", { class: tones[status] }, icon(tones[status]), t(`ops.${status}`))),
        h("p.muted", {}, dotted(...statuses.map((name) => Boolean(tasks[name]) && `${t(`status.${name}`)}: ${count(tasks[name] ?? 0)}`))),
      ),
      health.problems.map(({ detail }) => banner("warning", detail)),
      figures([
        [t("ops.backlog"), count(health.backlog)],
        [t("ops.stranded"), count(health.stranded), Boolean(health.stranded) && "danger"],
        [t("ops.stalled"), count(health.stalled), Boolean(health.stalled) && "danger"],
        [t("ops.failingCleanups"), count(health.failing_cleanups), Boolean(health.failing_cleanups) && "danger"],
        [t("ops.waitingParents"), count(health.waiting_parents)],
        [t("ops.sharedTasks"), count(health.shared_tasks)],
        [t("ops.oldestEvent"), oldest ? locale.duration(oldest) : "—"],
        [t("ops.streamLag"), count(health.stream_lag)],
        [t("ops.unanswered"), count(health.unanswered_commands)],
        [t("ops.outdated"), count(health.outdated), health.outdated > 0 && "danger"],
        [t("dead.title"), count(health.dead_letters), health.dead_letters > 0 && "danger"],
      ]),
      workers.length === 0
        ? banner("danger", t("ops.noWorkers"))
        : table(
            `${service}: ${t("ops.worker")}`,
            [
              { title: t("ops.worker"), cell: ({ id }) => h("code", {}, id) },
              { title: t("ops.slots"), cell: ({ running, concurrency }) => t("progress.unitsOf", { done: running, count: concurrency }) },
              { title: t("ops.database"), cell: ({ database }) => h("span.toned", { class: database ? "success" : "danger" }, t(database ? "ops.reachable" : "ops.unreachable")) },
              { title: t("ops.since"), cell: (worker) => locale.moment(worker.started_at) },
            ],
            workers,
          ),
    );
  }
}
