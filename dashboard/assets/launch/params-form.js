import { h } from "../core/dom.js";
import { button, select } from "../core/widgets.js";
import { helpOf, labelOf } from "../tasks/wording.js";
import { PARTIAL_DATE, controlFor, draftOf, readDraft, rootOf } from "./schema.js";

/** @import { Child, Props } from "../core/dom.js" */
/** @import { Context } from "../core/context.js" */
/** @import { Definition } from "../api/types.js" */
/** @import { Draft, Schema } from "./schema.js" */

/**
 * One value of the form, which is holder[slot].
 * @typedef {{ schema: Schema, holder: Draft, slot: string | number, path: string[], label: string, optional?: boolean }} Place
 */

/** The form for a definition's parameters, built from their JSON Schema. */
export class ParamsForm {
  #ui;
  #definition;
  #schema;
  #draft;
  #submitted = false;
  /** @type {Map<string, string>} */
  #errors = new Map();

  /**
   * @param {Context} ui
   * @param {Definition} definition
   * @param {unknown} [initial]
   */
  constructor(ui, definition, initial) {
    this.#ui = ui;
    this.#definition = definition;
    this.#schema = rootOf(definition.params_schema);
    this.#draft = draftOf(this.#schema, initial, ui.locale);
  }

  get isEmpty() {
    return Object.keys(this.#schema.properties ?? {}).length === 0;
  }

  /** The parameters so far, less those that are wrong. */
  get current() {
    return readDraft(this.#schema, this.#draft, this.#ui.locale).value;
  }

  /** Returns the parameters, or else shows what is wrong with them. */
  read() {
    this.#submitted = true;
    const value = this.#check();
    if (this.#errors.size === 0) return value;
    this.#ui.focus("[aria-invalid=true]");
    return undefined;
  }

  /** @param {Child} [extra] A field of the caller's, shown last. */
  view(extra) {
    return (!this.isEmpty || extra) && h("div.params", {}, this.#members(this.#schema, this.#draft, []), extra);
  }

  #check() {
    const { value, errors } = readDraft(this.#schema, this.#draft, this.#ui.locale);
    if (this.#submitted) this.#errors = errors;
    this.#ui.update();
    return value;
  }

  /**
   * @param {Schema} group
   * @param {Draft} holder
   * @param {string[]} parent
   * @returns {Child}
   */
  #members(group, holder, parent) {
    return Object.entries(group.properties ?? {}).map(([slot, schema]) => {
      const path = [...parent, slot];
      const label = labelOf(this.#definition, labelKey(path), schema.title);
      return this.#field({ schema, holder, slot, path, label, optional: !group.required?.includes(slot) });
    });
  }

  /**
   * @param {Place} place
   * @returns {Child}
   */
  #field(place) {
    const { schema, holder, slot, path, label } = place;
    const name = path.join(".");
    const error = this.#errors.get(name);
    const note = error ?? helpOf(this.#definition, labelKey(path)) ?? schema.description;
    const noteId = `note-${name}`;
    const below = note && h("p.small", { id: noteId, class: error ? "danger toned" : "muted" }, note);
    const aria = { "aria-invalid": error && true, "aria-describedby": note && noteId };
    const control = controlFor(schema);
    const explained = control === "choice" && this.#explainedChoices(place, aria);
    if (explained) return h("fieldset.group.stack.whole", {}, h("legend", {}, label), explained, below);
    switch (control) {
      case "boolean": {
        const box = this.#checkbox(label, holder[slot], (checked) => (holder[slot] = checked), { name, ...aria });
        return h("div.whole", {}, box, below);
      }
      case "group":
      case "list":
      case "choices": {
        const members = control === "group" ? this.#members(schema, holder[slot], path) : control === "list" ? this.#list(place, aria) : this.#choices(place, aria);
        return h("fieldset.group.stack.whole", {}, h("legend", {}, label), members, below);
      }
      default: {
        const optional = place.optional && schema.default === undefined && h("span.muted", {}, ` · ${this.#ui.t("form.optional")}`);
        const input = this.#input(place, { name, "aria-required": !place.optional, ...aria });
        return h("div.field", {}, h("label.field", {}, h("span", {}, label, optional), input), below);
      }
    }
  }

  /**
   * @param {Place} place
   * @param {Props} props
   */
  #input(place, props) {
    const { schema, holder, slot } = place;
    /** @param {Draft} text */
    const set = (text) => {
      holder[slot] = text;
      this.#check();
    };
    const control = controlFor(schema);
    if (control === "choice") {
      const choices = this.#labelled(schema, place.path);
      if (schema.default === undefined) choices.unshift(["", "—"]);
      return select(holder[slot], choices, set, props);
    }
    /** @type {Props} */
    const common = { value: holder[slot], oninput: (event) => set(event.target.value), placeholder: schema.examples?.[0], ...props };
    if (control === "json") return h("textarea", { rows: 3, spellcheck: "false", ...common, placeholder: "JSON" });
    if (control === "date" || control === "date-time") {
      /** @param {{ target: HTMLInputElement }} event */
      const note = ({ target }) => set(target.validity.badInput ? PARTIAL_DATE : target.value);
      const value = holder[slot] === PARTIAL_DATE ? "" : holder[slot];
      const [type, max] = control === "date" ? ["date", "9999-12-31"] : ["datetime-local", "9999-12-31T23:59"];
      return h("input", { type, max, value, oninput: note, onkeyup: note, ...props });
    }
    const unsigned = schema.minimum !== undefined && schema.minimum >= 0; // a phone's keypad has no minus
    return h("input", { autocomplete: "off", inputmode: unsigned && "decimal", ...common });
  }

  /**
   * @param {Place} place
   * @param {Props} aria
   */
  #list({ schema: { items = {} }, holder, slot, path, label }, aria) {
    const { t, locale } = this.#ui;
    /** @type {Draft[]} */
    const list = holder[slot];
    /** @param {() => unknown} change */
    const edit = (change) => () => {
      change();
      this.#check();
    };
    return [
      list.map((_, index) => {
        const place = { schema: items, holder: list, slot: index, path: [...path, String(index)], label: `${label} ${index + 1}` };
        const remove = button(t("form.remove", { name: place.label }), edit(() => list.splice(index, 1)), { look: "quiet", icon: "remove", bare: true });
        return h("div.list-item", {}, this.#field(place), remove);
      }),
      h("div", {}, button(t("form.add"), edit(() => list.push(draftOf(items, undefined, locale))), { icon: "plus", props: aria })),
    ];
  }

  /**
   * @param {Place} place
   * @param {Props} aria
   */
  #choices({ schema: { items = {} }, holder, slot, path }, aria) {
    /** @type {string[]} */
    const chosen = holder[slot];
    return this.#labelled(items, path).map(([choice, label]) => {
      /** @param {boolean} checked */
      const set = (checked) => (holder[slot] = checked ? [...chosen, choice] : chosen.filter((other) => other !== choice));
      return this.#checkbox(label, chosen.includes(choice), set, aria);
    });
  }

  /**
   * Radio buttons, where the owner explains the values, so that all of that is read before one is chosen.
   * @param {Place} place
   * @param {Props} aria
   */
  #explainedChoices({ schema, holder, slot, path }, aria) {
    const choices = this.#labelled(schema, path).map(([value, label]) => ({ value, label, help: helpOf(this.#definition, `${labelKey(path)}.${value}`) }));
    return (
      choices.some(({ help }) => help) &&
      choices.map(({ value, label, help }) => {
        const choose = () => {
          holder[slot] = value;
          this.#check();
        };
        const radio = h("input", { type: "radio", name: path.join("."), value, checked: holder[slot] === value, oninput: choose, ...aria });
        return h("label.check", {}, radio, h("span", {}, h("strong", {}, label), help && h("span.help.small.muted", {}, help)));
      })
    );
  }

  /**
   * @param {string} label
   * @param {boolean} checked
   * @param {(checked: boolean) => unknown} set
   * @param {Props} props
   */
  #checkbox(label, checked, set, props) {
    /** @param {{ target: HTMLInputElement }} event */
    const oninput = ({ target }) => {
      set(target.checked);
      this.#check();
    };
    return h("label.check", {}, h("input", { type: "checkbox", checked, oninput, ...props }), label);
  }

  /**
   * @param {Schema} schema
   * @param {string[]} path
   * @returns {[string, string][]}
   */
  #labelled(schema, path) {
    return (schema.enum ?? []).map((choice) => {
      const usual = typeof choice === "boolean" ? this.#ui.t(choice ? "value.yes" : "value.no") : String(choice);
      return [String(choice), labelOf(this.#definition, `${labelKey(path)}.${choice}`, usual)];
    });
  }
}

/** @param {string[]} path Every item of a list has the same labels. */
const labelKey = (path) => path.filter((part) => !/^\d+$/.test(part)).join(".");
