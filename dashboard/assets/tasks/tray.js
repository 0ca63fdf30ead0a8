import { h } from "../core/dom.js";
import { icon } from "../core/icons.js";
import { Remote } from "../core/remote.js";
import { banner, button, dropdown, placeholder } from "../core/widgets.js";
import { looksOf, titleOf } from "./parts.js";
import { taskRow } from "./row.js";
import { isActive, tabs } from "./states.js";
import { dotted, outcomeText } from "./wording.js";

/** @import { Page, Summary, Task } from "../api/types.js" */
/** @import { Context } from "../core/context.js" */
/** @import { Child } from "../core/dom.js" */
/** @import { TaskActions } from "./actions.js" */

const SHOWN = 5;
const FOLLOWED = 50;
const NOTICES = 3;
const NOTICE_TIME = 8000;

/** The user's own active tasks, as a badge and a short list, and a notice when one ends. */
export class Tray {
  #ui;
  #actions;
  /** @type {Remote<{ count: number, tasks: Task[] }>} */
  #active;
  /** @type {Task[]} */
  #ended = [];
  /** @type {Set<string>} */
  #notices = new Set();

  /**
   * @param {Context} ui
   * @param {TaskActions} actions
   */
  constructor(ui, actions) {
    this.#ui = ui;
    this.#actions = actions;
    this.#active = new Remote(ui);
    let counted = -1;
    const follow = () => {
      const count = ui.connection.summary?.active ?? -1;
      if (count !== counted) this.#load();
      counted = count;
    };
    ui.on("state", follow);
    ui.on("refresh", () => this.#load());
    ui.on("ended", (task) => this.#announce(task));
    ui.on("removed", (id) => (this.#ended = this.#ended.filter((task) => task.id !== id)));
    follow();
  }

  /** @param {Child} allTasks A link to the whole list. */
  view(allTasks) {
    const { t, locale, connection } = this.#ui;
    const count = this.#active.value?.count ?? 0;
    const face = [icon(connection.offline ? "offline" : "tasks"), count > 0 && h("span.badge", {}, count > 99 ? "99+" : locale.number(count))];
    return [
      dropdown(
        "tray",
        count ? t("tray.active", { count }) : t("tray.title"),
        face,
        h("div.tray-head.cluster.spread", {}, h("strong", {}, t("tray.title")), h("span", { onclick: closeDropdown }, allTasks)),
        connection.offline && h("div.tray-note", {}, banner("warning", t("offline.title"))),
        this.#active.view(({ tasks }) => this.#rows(tasks, count)),
      ),
      this.#noticeStack(),
    ];
  }

  async #load() {
    const { client, connection } = this.#ui;
    const { summary, user } = connection;
    if (!summary) return;
    const before = this.#active.value?.tasks ?? [];
    await this.#active.load(async () => {
      /** @type {Summary} */
      const own = user?.admin && summary.active ? await client.json("tasks/summary", { query: { scope: "own", parent: "none" } }) : summary;
      const query = { scope: "own", parent: "none", status: tabs.running.statuses.join(), limit: FOLLOWED };
      /** @type {Page<Task>} */
      const page = own.active ? await client.json("tasks", { query }) : { items: [], next_cursor: null };
      for (const task of page.items) connection.observe(task);
      await connection.settle(before, page.items);
      return { count: page.next_cursor ? own.active : page.items.length, tasks: page.items };
    });
  }

  /** @param {Task} task */
  #announce(task) {
    const { connection, update } = this.#ui;
    if (task.created_by.id !== connection.user?.id) return;
    this.#ended = [task, ...this.#ended.filter(({ id }) => id !== task.id)].slice(0, SHOWN);
    this.#notices.add(task.id);
    update();
  }

  /**
   * @param {Task[]} tasks
   * @param {number} count
   */
  #rows(tasks, count) {
    const { t, connection } = this.#ui;
    const active = tasks.map((task) => connection.latest(task)).filter(isActive);
    const ended = this.#ended.map((task) => connection.latest(task)).filter((task) => !isActive(task));
    const shown = [...active, ...ended].slice(0, SHOWN);
    if (shown.length === 0) return placeholder("tasks", t("empty.running"));
    return [
      h("ul.results", {}, shown.map((task) => taskRow(this.#ui, this.#actions, task))),
      count > SHOWN && h("p.tray-note.muted.small", {}, t("tray.more", { count: count - SHOWN })),
    ];
  }

  #noticeStack() {
    const { connection } = this.#ui;
    const tasks = this.#ended
      .filter((task) => this.#notices.has(task.id) && connection.needsNotice(task.id) && !isActive(connection.latest(task)))
      .slice(0, NOTICES);
    // A live region announces only what is added after it is in the page.
    return h("div.notices", { role: "status", popover: "manual", mounted: (stack) => stack.showPopover() }, tasks.map((task) => this.#notice(task)));
  }

  /** @param {Task} task */
  #notice(task) {
    const { t, locale, update } = this.#ui;
    const looks = looksOf(task);
    const close = () => {
      this.#notices.delete(task.id);
      update();
    };
    /** @param {HTMLElement} notice Good news goes by itself, once it has had its time on screen. */
    const fade = (notice) => {
      setTimeout(() => {
        if (notice.isConnected && (document.hidden || notice.matches(":hover, :focus-within"))) fade(notice);
        else close();
      }, NOTICE_TIME);
    };
    const needsAction = looks.tone === "danger" || looks.tone === "warning" || task.result_file || task.dry_run;
    return h(
      "div.notice.card",
      { key: task.id, class: looks.tone, mounted: needsAction ? undefined : fade },
      icon(looks.icon),
      h(
        "div.stack.tight.grow",
        {},
        h("div", {}, h("strong", {}, titleOf(locale, task)), h("p.small.muted", {}, dotted(task.main_parameter, t(`status.${task.status}`), outcomeText(locale, task)))),
        h("div.cluster", {}, h("a.button", this.#ui.taskLink(task.id), t("action.details")), task.kind !== "IMPORT" && this.#actions.downloadButton(task, "result")),
        this.#actions.problem(task),
      ),
      button(t("action.close"), close, { look: "quiet", icon: "close", bare: true }),
    );
  }
}

/** @param {{ currentTarget: Element }} event */
function closeDropdown({ currentTarget }) {
  /** @type {HTMLElement | null} */ (currentTarget.closest("[popover]"))?.hidePopover();
}
