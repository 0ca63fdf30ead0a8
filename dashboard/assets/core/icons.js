import { h } from "./dom.js";

const ring = "M12 3a9 9 0 1 0 0 18a9 9 0 0 0 0-18";
const tray = "M4 15v3a2 2 0 0 0 2 2h12a2 2 0 0 0 2-2v-3";
const page = "M14 3H7a2 2 0 0 0-2 2v14a2 2 0 0 0 2 2h10a2 2 0 0 0 2-2V8zM14 3v5h5";

const paths = {
  upload: `${tray}M12 15V4M7.5 8.5L12 4l4.5 4.5`,
  download: `${tray}M12 4v11M7.5 10.5L12 15l4.5-4.5`,
  process: "M13 3L5 13.5h6L10 21l9-11h-6.5z",
  file: `${page}M9 13h6M9 17h6`,
  tasks: "M4 6h16M4 12h11M4 18h5M14 18l2.5 2.5L21 16",
  pause: "M9 5v14M15 5v14",
  resume: "M8 5v14l11-7z",
  cancel: `${ring}M5.7 5.7l12.6 12.6`,
  retry: "M20 12a8 8 0 1 1-2.5-5.8L20 8.5M20 4v4.5h-4.5",
  undo: "M9 5L4 10l5 5M4 10h11a4.5 4.5 0 0 1 0 9h-3",
  close: "M6 6l12 12M18 6L6 18",
  plus: "M12 5v14M5 12h14",
  success: `${ring}M8 12.5l2.8 2.8L16 9.5`,
  warning: "M12 4L2.8 20h18.4zM12 10v4.5M12 17.3v.1",
  danger: `${ring}M9 9l6 6M15 9l-6 6`,
  info: `${ring}M12 11v5M12 8v.1`,
  clock: `${ring}M12 7v5l3 2`,
  spinner: "M12 3a9 9 0 1 0 9 9",
  search: "M10.5 4a6.5 6.5 0 1 0 0 13a6.5 6.5 0 0 0 0-13M15.5 15.5L20 20",
  filter: "M4 7h16M7 12h10M10 17h4",
  previous: "M14.5 6l-6 6l6 6",
  next: "M9.5 6l6 6l-6 6",
  offline: "M3 3l18 18M8 8.5A5 5 0 0 0 7.5 18.5H17M11 6.1a5.5 5.5 0 0 1 6.4 4.4a4 4 0 0 1 3.2 5.7",
  lock: "M6 11h12v9H6zM8.5 11V8a3.5 3.5 0 0 1 7 0v3",
  user: "M12 4a4 4 0 1 0 0 8a4 4 0 0 0 0-8M4.5 20c1-3.5 4-5 7.5-5s6.5 1.5 7.5 5",
  external: "M14 4h6v6M20 4l-9 9M18 14v6H4V6h6",
  edit: "M4 20l1-4L16 5l3 3L8 19zM14 7l3 3",
  remove: "M4 7h16M9 7V4h6v3M6.5 7l1 13h9l1-13",
};

/** @typedef {keyof typeof paths} IconName */

/** @param {IconName} name */
export function icon(name) {
  return h("svg.icon", { class: name === "spinner" && "spin", viewBox: "0 0 24 24", "aria-hidden": true }, h("path", { d: paths[name] }));
}
