import { h } from "./dom.js";
import { icon } from "./icons.js";

/** @import { Child, Props } from "./dom.js" */
/** @import { IconName } from "./icons.js" */
/** @typedef {"neutral" | "info" | "success" | "warning" | "danger"} Tone */

/**
 * @typedef {object} ButtonOptions
 * @property {"primary" | "destructive" | "quiet"} [look]
 * @property {IconName} [icon]
 * @property {boolean} [bare] Shows the icon alone.
 * @property {boolean} [busy] Shows a spinner, and ignores clicks.
 * @property {boolean} [blocked] Ignores clicks. Unlike `disabled`, it keeps the focus.
 * @property {Props} [props]
 */

/**
 * @param {string} label
 * @param {(event: MouseEvent) => unknown} action
 * @param {ButtonOptions} [options]
 */
export function button(label, action, { look, icon: name, bare, busy, blocked, props } = {}) {
  const idle = busy || blocked;
  return h(
    "button.button",
    {
      type: "button",
      class: [look, bare && "bare"].filter(Boolean).join(" "),
      "aria-disabled": idle || undefined,
      ...(bare && { "aria-label": label, title: label }),
      onclick: (event) => (idle ? event.preventDefault() : action(event)),
      ...props,
    },
    busy ? icon("spinner") : name && icon(name),
    !bare && label,
  );
}

/**
 * Ignores the second click of a double click, for a button that the first one
 * turns into another, or that may appear under the pointer.
 * @param {() => unknown} action
 */
export const singleClick = (action) => (/** @type {MouseEvent} */ event) => event.detail < 2 && action();

/**
 * @param {Tone} tone
 * @param {Child[]} content
 */
export function banner(tone, ...content) {
  return h(
    "div.banner",
    { class: tone, role: tone === "danger" ? "alert" : "status" },
    icon(tone === "neutral" ? "info" : tone),
    h("div.stack.tight.grow", {}, content),
  );
}

/**
 * What a view shows where it has nothing to list.
 * @param {IconName} name
 * @param {string} title
 * @param {string} [hint]
 * @param {Child[]} actions
 */
export function placeholder(name, title, hint, ...actions) {
  return h(
    "div.placeholder",
    {},
    h("span.emblem.info", {}, icon(name)),
    h("p.title", {}, title),
    hint && h("p.muted", {}, hint),
    actions.some(Boolean) && h("div.cluster", {}, actions),
  );
}

/** @param {string} label */
export function skeleton(label, rows = 3) {
  return h("div.skeleton", { role: "status" }, h("span.unseen", {}, label), Array.from({ length: rows }, () => h("i")));
}

/**
 * @param {string} label
 * @param {number | undefined} fraction Unknown where undefined.
 * @param {Tone} [tone]
 */
export function progressBar(label, fraction, tone = "info") {
  const known = fraction !== undefined;
  return h(
    "div.progress",
    { class: tone, role: "progressbar", "aria-label": label, "aria-valuenow": known ? Math.floor(fraction * 100) : undefined },
    h("i", { key: String(known), style: { width: known ? `${fraction * 100}%` : "" } }),
  );
}

/**
 * Says what is being waited for, above a bar.
 * @param {string} label
 * @param {{ fraction: number, text: string }} [done]
 */
export function waitingBar(label, done) {
  return h("div.live", {}, h("p.small", {}, label, done && h("strong", {}, done.text)), progressBar(label, done?.fraction));
}

/**
 * @param {string} label
 * @param {Child} control
 */
export function field(label, control) {
  return h("label.field", {}, h("span", {}, label), control);
}

/**
 * @param {string} value
 * @param {[value: string, label: string][]} choices
 * @param {(value: string) => unknown} choose
 * @param {Props} [props]
 */
export function select(value, choices, choose, props) {
  return h(
    "select",
    { value, oninput: (event) => choose(event.target.value), ...props },
    choices.map(([choice, label]) => h("option", { key: choice, value: choice }, label)),
  );
}

/**
 * Names and values. A pair with no value is left out.
 * @param {[name: string, value: Child][]} pairs
 */
export function facts(pairs) {
  return h("dl.facts", {}, pairs.map(([name, value]) => value && h("div", {}, h("dt", {}, name), h("dd", {}, value))));
}

/**
 * A table that scrolls sideways, by keyboard too.
 * @template Row
 * @param {string} label
 * @param {{ title: string, numeric?: boolean, cell: (row: Row) => Child }[]} columns
 * @param {Row[]} rows
 */
export function table(label, columns, rows) {
  const props = columns.map(({ numeric }) => ({ class: numeric && "numeric" }));
  return h(
    "div.table",
    { tabindex: 0, role: "group", "aria-label": label },
    h(
      "table",
      {},
      h("thead", {}, h("tr", {}, columns.map(({ title }, index) => h("th", { scope: "col", ...props[index] }, title)))),
      h("tbody", {}, rows.map((row) => h("tr", {}, columns.map(({ cell }, index) => h("td", props[index], cell(row)))))),
    ),
  );
}

/**
 * @param {string} title
 * @param {Child[]} content
 */
export function section(title, ...content) {
  return h("section.stack.tight", {}, h("h3", {}, title), content);
}

/**
 * A modal dialog, open for as long as it is rendered.
 * @param {object} parts
 * @param {string} parts.title
 * @param {string} parts.closeLabel
 * @param {() => void} parts.close
 * @param {"narrow" | "wide" | "full" | "drawer"} [parts.shape]
 * @param {Child} [parts.subtitle]
 * @param {Child} [parts.footer]
 * @param {string} [parts.step] When it changes, the body starts again from its top.
 * @param {Props} [parts.props]
 * @param {Child[]} body
 */
export function modal({ title, closeLabel, close, shape, subtitle, footer, step, props }, ...body) {
  /** @param {Event} event A file input's cancel event bubbles here too. */
  const cancel = (event) => {
    if (event.target !== event.currentTarget) return;
    event.preventDefault();
    close();
  };
  return h(
    "dialog",
    {
      class: shape,
      "aria-label": title,
      mounted: (dialog) => dialog.showModal(),
      // The close event comes later, when another dialog may have taken this one's place.
      // It is left for the times that a browser closes a dialog without asking.
      oncancel: cancel,
      onclose: (event) => event.target.isConnected && close(),
      // A stray click beside a form must not lose what was typed into it.
      closedby: shape === "drawer" && "any",
      ...props,
    },
    h(
      "div.dialog-head",
      {},
      h("div.grow", {}, h("h2", { tabindex: -1 }, title), subtitle && h("p.muted", {}, subtitle)),
      button(closeLabel, close, { look: "quiet", icon: "close", bare: true }),
    ),
    h("div.dialog-body", { key: step }, h("div.stack", {}, body)),
    footer && h("div.dialog-foot.cluster", {}, footer),
  );
}

/**
 * A button and the panel that it opens below itself. The panel is a popover, so
 * no header of a host page can clip or cover it.
 * @param {string} id
 * @param {string} label
 * @param {Child} face
 * @param {Child[]} content
 */
export function dropdown(id, label, face, ...content) {
  /** @param {ToggleEvent & { target: HTMLElement }} event */
  const place = ({ target: panel, newState }) => {
    if (newState !== "open") return;
    const anchor = /** @type {Element} */ (panel.previousElementSibling).getBoundingClientRect();
    const room = innerHeight - anchor.bottom;
    const below = room >= anchor.top;
    panel.style.setProperty("--anchor-right", `${document.documentElement.clientWidth - anchor.right}px`);
    panel.style.top = below ? `${anchor.bottom + 8}px` : "auto";
    panel.style.bottom = below ? "auto" : `${innerHeight - anchor.top + 8}px`;
    panel.style.maxHeight = `${Math.max(room, anchor.top) - 16}px`;
  };
  return [
    h("button.button.quiet.opener", { type: "button", popovertarget: id, "aria-label": label, part: "button" }, face),
    h("div.dropdown.card", { id, popover: "auto", role: "group", "aria-label": label, onbeforetoggle: place }, content),
  ];
}
