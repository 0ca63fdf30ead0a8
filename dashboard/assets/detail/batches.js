import { apiPath } from "../api/client.js";
import { h } from "../core/dom.js";
import { Remote, growingList } from "../core/remote.js";
import { button, placeholder, table } from "../core/widgets.js";

/** @import { Batch } from "../api/types.js" */
/** @import { Context } from "../core/context.js" */

const BARS = 48;
const STEP = 25;

/** A task's committed batches, newest first, under a chart of its speed. */
export class Batches {
  #ui;
  /** @type {() => Promise<Batch[]>} */
  #read;
  /** @type {Remote<Batch[]>} */
  #batches;
  #shown = STEP;

  /**
   * @param {Context} ui
   * @param {string} id
   */
  constructor(ui, id) {
    this.#ui = ui;
    this.#read = growingList(ui, apiPath("tasks", id, "batches"));
    this.#batches = new Remote(ui);
  }

  load() {
    return this.#batches.load(this.#read);
  }

  view() {
    const { t, locale, update } = this.#ui;
    const more = () => {
      this.#shown += STEP * 4;
      update();
    };
    return this.#batches.view((batches) => {
      if (batches.length === 0) return placeholder("tasks", t("batches.empty"));
      return [
        batches.length > 1 && this.#chart(batches),
        table(
          t("section.batches"),
          [
            { title: t("batches.rows"), numeric: true, cell: (batch) => `${locale.number(batch.first_row)} – ${locale.number(batch.last_row)}` },
            { title: t("batches.succeeded"), numeric: true, cell: (batch) => locale.number(batch.succeeded) },
            { title: t("figure.rejected"), numeric: true, cell: (batch) => locale.number(batch.rejected) },
            { title: t("figure.duration"), numeric: true, cell: (batch) => locale.duration(batch.millis / 1000) },
            { title: t("column.time"), numeric: true, cell: (batch) => locale.time(batch.at) },
          ],
          batches.slice(-this.#shown).reverse(),
        ),
        batches.length > this.#shown && h("div", {}, button(t("action.showMore"), more)),
      ];
    });
  }

  /** @param {Batch[]} batches */
  #chart(batches) {
    const { t, locale } = this.#ui;
    const { speeds, start, end } = throughput(batches);
    const peak = Math.max(...speeds, 1);
    /** @param {number} speed */
    const words = (speed) => t("progress.speed", { count: Math.round(speed) });
    const peakText = t("batches.peak", { speed: words(peak) });
    return h(
      "figure.stack.tight",
      {},
      h("figcaption.cluster.spread", {}, h("strong", {}, t("batches.speed")), h("span.muted.small", {}, peakText)),
      h("div.chart", { role: "img", "aria-label": peakText }, speeds.map((speed) => h("i", { title: words(speed), style: { height: `${(speed / peak) * 100}%` } }))),
      h("div.cluster.spread.muted.small", {}, [start, end].map((at) => h("span", {}, locale.time(new Date(at).toJSON())))),
    );
  }
}

/**
 * Rows a second in equal spans of time, so that parallel batches add up and a
 * pause shows as a gap.
 * @param {Batch[]} batches
 */
function throughput(batches) {
  const spans = batches.map(({ at, millis, succeeded, rejected }) => {
    const to = Date.parse(at);
    return { from: to - Math.max(millis, 1), to, rows: succeeded + rejected };
  });
  const start = spans.reduce((earliest, { from }) => Math.min(earliest, from), Infinity);
  const end = spans.reduce((latest, { to }) => Math.max(latest, to), 0);
  const width = (end - start) / BARS;
  const speeds = new Array(BARS).fill(0);
  for (const { from, to, rows } of spans) {
    for (let bar = Math.floor((from - start) / width); bar < BARS && start + bar * width < to; bar++) {
      const overlap = Math.min(to, start + (bar + 1) * width) - Math.max(from, start + bar * width);
      speeds[bar] += ((rows * overlap) / (to - from) / width) * 1000;
    }
  }
  return { speeds, start, end };
}
