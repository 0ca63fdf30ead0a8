// The custom elements that a host page embeds. docs/embedding.md describes them.

import { anonymousState } from "./anonymous.js";
import { h } from "./core/dom.js";
import { CenterElement } from "./core/element.js";
import { icon } from "./core/icons.js";
import { noOverlay } from "./core/router.js";
import { dropdown } from "./core/widgets.js";
import { Overlays } from "./overlays.js";
import { TaskList } from "./tasks/list.js";
import { kindIcons } from "./tasks/parts.js";
import { Tray } from "./tasks/tray.js";

/** @import { Connection } from "./api/connection.js" */
/** @import { Kind, Task } from "./api/types.js" */
/** @import { Context } from "./core/context.js" */

class TaskCenter extends CenterElement {
  /** @override @param {Context} ui */
  createView(ui) {
    const overlays = new Overlays(ui);
    const list = new TaskList(ui, overlays);
    ui.on("ended", (task) => !task.read_only && ui.emit("task-ended", { task }));
    return { view: () => [list.view(this.getAttribute("heading") ?? undefined), overlays.view()] };
  }

  /** @override @param {Connection} connection */
  anonymousView(connection) {
    return h("div.card", {}, anonymousState(connection));
  }
}

class TaskTray extends CenterElement {
  /** @override @param {Context} ui */
  createView(ui) {
    const overlays = new Overlays(ui);
    const tray = new Tray(ui, overlays.actions);
    ui.on("ended", (task) => task.created_by.id === ui.connection.user?.id && ui.emit("task-ended", { task }));
    return {
      view: () => {
        const href = this.getAttribute("href");
        return [tray.view(href && h("a", { href }, ui.t("tray.all"))), overlays.view()];
      },
    };
  }

  /** @override @param {Connection} connection */
  anonymousView(connection) {
    const tray = dropdown("tray", connection.locale.t("tray.title"), icon(connection.offline ? "offline" : "tasks"), anonymousState(connection));
    // Nested as in createView, so that an open dropdown keeps its node when the user becomes known.
    return [[tray]];
  }
}

/** @param {Kind} kind */
function launchElement(kind) {
  return class extends CenterElement {
    /** @type {Map<string, Task>} It outlasts a sign-out, so that an end is still reported. */
    #launched = new Map();

    /** Opens the dialog, as a click on the button does. */
    open() {
      this.router.go({ ...noOverlay, new: kind.toLowerCase() });
    }

    /** @override @param {Context} ui */
    createView(ui) {
      /** @param {string} name */
      const attribute = (name) => this.getAttribute(name) ?? undefined;
      const overlays = new Overlays(ui, () => ({
        service: attribute("service"),
        definition: attribute("definition"),
        subject: attribute("subject"),
        params: Reflect.get(this, "params"),
      }));
      this.#reportEnds(ui);
      return { view: () => [this.#button(ui.connection), overlays.view()] };
    }

    /** @override @param {Connection} connection */
    anonymousView(connection) {
      return this.#button(connection);
    }

    /** @param {Connection} connection */
    #button({ locale: { t }, user, session, offline }) {
      const reason = !user && (offline ? t("offline.title") : t(session ? "signedOut.title" : "state.loading"));
      return h(
        "button.button",
        { type: "button", part: "button", class: kind === "IMPORT" && "primary", "aria-disabled": !user || undefined, title: reason, onclick: () => user && this.open() },
        icon(kindIcons[kind]),
        h("slot", {}, t(`launch.${kind}`)),
      );
    }

    /**
     * Tells the page when a task that was launched here ends.
     * @param {Context} ui
     */
    #reportEnds(ui) {
      const launched = this.#launched;
      /** @param {Task} task */
      const report = (task) => launched.has(task.id) && task.finished_at && ui.emit("task-ended", { task });
      /** @param {Event} event */
      const note = (event) => {
        const { task } = /** @type {CustomEvent<{ task: Task }>} */ (event).detail;
        launched.set(task.id, task);
        queueMicrotask(() => report(task)); // small work has ended already
      };
      this.addEventListener("task-launched", note, { signal: ui.signal });
      ui.on("ended", report);
      ui.on("refresh", () => ui.connection.settle([...launched.values()], []));
    }
  };
}

const elements = {
  "task-center": TaskCenter,
  "task-tray": TaskTray,
  "task-import": launchElement("IMPORT"),
  "task-export": launchElement("EXPORT"),
  "task-process": launchElement("PROCESS"),
};
for (const [name, element] of Object.entries(elements)) {
  if (!customElements.get(name)) customElements.define(name, element);
}
