import { h } from "../core/dom.js";
import { Remote } from "../core/remote.js";
import { noOverlay } from "../core/router.js";
import { banner, button, placeholder } from "../core/widgets.js";
import { Filters, filterQuery, filtersOf } from "./filters.js";
import { kindIcons, kinds } from "./parts.js";
import { taskRow } from "./row.js";
import { isActive, tabNames, tabs } from "./states.js";

/** @import { Page, Summary, Task } from "../api/types.js" */
/** @import { Context } from "../core/context.js" */
/** @import { Overlays } from "../overlays.js" */
/** @import { Tab } from "./states.js" */

const PAGE_SIZE = 25;
const LINGERING = 5;
const PAGES_BACK = 20;
const emptyIcons = /** @type {const} */ ({ running: "tasks", finished: "file", failed: "success", cancelled: "cancel" });

/** The Task Center proper: tabs, filters and one page of tasks. */
export class TaskList {
  #ui;
  #overlays;
  #filters;
  /** @type {Remote<Page<Task>>} */
  #page;
  /** @type {Remote<Summary>} The counts of a scope other than the connection's. */
  #scopeSummary;
  /** @type {Tab | undefined} The tab of a route that names none. */
  #landing;
  #countedScope = "";
  #shownQuery = "";
  #firstLoad = Promise.resolve();
  /** @type {{ query: string, page: Promise<Page<Task> | undefined> } | undefined} */
  #guess;
  /** @type {Task[]} Tasks that ended before the user's eyes stay in Running, to show how. */
  #lingering = [];
  /** @type {Set<string>} */
  #listed = new Set();

  /**
   * @param {Context} ui
   * @param {Overlays} overlays
   */
  constructor(ui, overlays) {
    this.#ui = ui;
    this.#overlays = overlays;
    this.#filters = new Filters(ui);
    this.#page = new Remote(ui);
    this.#scopeSummary = new Remote(ui);
    ui.on("route", () => this.#follow());
    ui.on("state", () => this.#follow());
    ui.on("refresh", async () => {
      // The event stream opens while the first page is on its way, which a newer request would discard.
      await this.#firstLoad;
      this.#load();
      // The catalog is empty until a worker has reported.
      if (!overlays.definitions.value?.length) overlays.loadDefinitions();
    });
    ui.on("ended", (task) => this.#linger(task));
    ui.on("removed", (id) => (this.#lingering = this.#lingering.filter((task) => task.id !== id)));
    this.#follow();
    if (!this.#tab) {
      // The counts will choose the tab. It is usually this one, so its page need not wait for them.
      const query = this.#queryOf("finished");
      this.#guess = { query: JSON.stringify(query), page: ui.client.json("tasks", { query }).catch(() => undefined) };
    }
    overlays.loadDefinitions();
  }

  /** @param {string} [heading] */
  view(heading) {
    const { t, connection } = this.#ui;
    const definitions = this.#overlays.definitions.value ?? [];
    const launchers = kinds
      .filter((kind) => definitions.some((definition) => definition.kind === kind))
      .map((kind, index) => {
        const open = () => this.#ui.router.go({ ...noOverlay, new: kind.toLowerCase() });
        return button(t(`launch.${kind}`), open, { icon: kindIcons[kind], look: index === 0 ? "primary" : undefined });
      });
    const hasSchedules = connection.user?.admin || definitions.some(({ kind }) => kind !== "IMPORT");
    const schedules = hasSchedules && button(t("schedule.title"), () => this.#ui.router.go({ ...noOverlay, schedule: "all" }), { icon: "clock" });
    return h(
      "div.center.stack",
      {},
      h("div.cluster.spread.heading", {}, heading && h("h1", {}, heading), h("div.cluster", {}, launchers, schedules)),
      connection.offline && banner("warning", h("p", {}, h("strong", {}, t("offline.title")), " ", t("offline.stale"))),
      h(
        "div.card",
        {},
        this.#tabs(),
        this.#filters.view(definitions.map(({ service }) => service)),
        h("div.results", {}, this.#page.error?.status === 400 ? this.#damagedLink() : this.#page.view((page) => [this.#rows(page.items), this.#pager(page)])),
      ),
    );
  }

  get #tab() {
    const { page } = this.#ui.router.route;
    return tabNames.find((tab) => tab === page) ?? this.#landing;
  }

  /** The cursors of the pages that led here, this page's last. They are in the route, to outlast a reload. */
  get #cursors() {
    return this.#ui.router.route.cursor.split(".").filter(Boolean);
  }

  get #hasOwnCounts() {
    const { scope } = this.#ui.router.route;
    return scope === "shared" || (scope === "own" && this.#ui.connection.user?.admin);
  }

  get #query() {
    return this.#tab && this.#queryOf(this.#tab);
  }

  /** @param {Tab} tab */
  #queryOf(tab) {
    const { route } = this.#ui.router;
    return { ...filterQuery(route), parent: route.q ? undefined : "none", status: tabs[tab].statuses.join(), cursor: this.#cursors.at(-1), limit: PAGE_SIZE };
  }

  #follow() {
    const { summary } = this.#ui.connection;
    if (summary) this.#landing ??= summary.active === 0 && summary.completed > 0 ? "finished" : "running";
    const query = JSON.stringify(this.#query);
    if (query === this.#shownQuery) return;
    this.#shownQuery = query;
    this.#lingering = [];
    this.#listed = new Set();
    this.#page.clear();
    if (this.#countedScope !== this.#ui.router.route.scope) this.#scopeSummary.clear();
    this.#countedScope = this.#ui.router.route.scope;
    this.#firstLoad = this.#load();
  }

  async #load() {
    const { client, connection, router } = this.#ui;
    const query = this.#query;
    if (!query) return;
    if (this.#hasOwnCounts) this.#scopeSummary.load(() => client.json("tasks/summary", { query: { scope: router.route.scope, parent: "none" } }));
    const before = this.#page.value?.items ?? [];
    const listed = this.#listed;
    const guessed = this.#guess?.query === JSON.stringify(query) && this.#guess.page;
    this.#guess = undefined;
    const loaded = await this.#page.load(async () => {
      /** @type {Page<Task>} */
      const page = (guessed && (await guessed)) || (await client.json("tasks", { query }));
      for (const task of page.items) listed.add(connection.observe(task).id);
      if (!page.next_cursor) await connection.settle(before, page.items);
      return page;
    });
    const emptied = loaded && query.cursor && this.#page.value?.items.length === 0 && this.#lingering.length === 0;
    if (emptied) router.go({ cursor: this.#cursors.slice(0, -1).join(".") }, { replace: true });
  }

  /** @param {Task} ended */
  #linger(ended) {
    if (this.#tab !== "running" || !this.#listed.has(ended.id)) return;
    this.#lingering = [ended, ...this.#lingering.filter(({ id }) => id !== ended.id)].slice(0, LINGERING);
  }

  #tabs() {
    const { t, locale, router, connection } = this.#ui;
    const summary = this.#hasOwnCounts ? this.#scopeSummary.value : connection.summary;
    const links = tabNames.map((tab) => {
      const count = summary?.[tabs[tab].counter];
      const tone = !count ? "neutral" : tab === "running" ? "info" : tab === "failed" ? "danger" : "neutral";
      return h(
        "a",
        { ...router.link({ page: tab, cursor: "" }), "aria-current": tab === this.#tab ? "page" : undefined },
        t(`tab.${tab}`),
        count !== undefined && [" ", h("span.count", { class: tone }, locale.number(count))],
      );
    });
    return h("nav.tabs", { "aria-label": t("tab.label") }, links);
  }

  /** @param {Task[]} items */
  #rows(items) {
    const { t, router, connection } = this.#ui;
    const lingering = this.#lingering.filter((task) => !isActive(connection.latest(task)) && !items.some(({ id }) => id === task.id));
    const tasks = [...items];
    for (const task of lingering) {
      const place = tasks.findIndex((other) => Date.parse(other.created_at) < Date.parse(task.created_at));
      tasks.splice(place < 0 ? tasks.length : place, 0, task);
    }
    if (tasks.length > 0) return h("ul", {}, tasks.map((task) => taskRow(this.#ui, this.#overlays.actions, connection.latest(task))));
    if (Object.keys(filtersOf(router.route)).join() === "scope" && router.route.scope === "shared") {
      return placeholder("user", t("empty.shared"), t("empty.sharedHint"));
    }
    if (Object.keys(filtersOf(router.route)).length > 0) {
      return placeholder("search", t("empty.search"), t("empty.searchHint"), this.#filters.clearButton());
    }
    const tab = this.#tab ?? "running";
    return placeholder(emptyIcons[tab], t(`empty.${tab}`), t(`empty.${tab}Hint`));
  }

  #damagedLink() {
    const { t, router } = this.#ui;
    const way = router.route.cursor ? button(t("pager.newest"), () => this.#turn([])) : this.#filters.clearButton();
    return placeholder("warning", t("empty.link"), t("empty.linkHint"), way);
  }

  /** @param {Page<Task>} page */
  #pager({ next_cursor: next }) {
    const { t } = this.#ui;
    const cursors = this.#cursors;
    if (cursors.length === 0 && !next) return undefined;
    return h(
      "nav.pager.cluster.spread",
      { "aria-label": t("pager.label") },
      button(t("pager.newer"), () => this.#turn(cursors.slice(0, -1)), { icon: "previous", blocked: cursors.length === 0 }),
      button(t("pager.older"), () => this.#turn([...cursors.slice(-PAGES_BACK), next ?? ""]), { icon: "next", blocked: !next }),
    );
  }

  /** @param {string[]} cursors */
  #turn(cursors) {
    this.#ui.router.go({ cursor: cursors.join(".") });
    this.#ui.focus(".center .tabs [aria-current]");
  }
}
