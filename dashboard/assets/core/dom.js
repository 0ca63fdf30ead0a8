// Views describe their DOM with h(), and render() edits the page to match, so
// focus, selection and scrolling survive a live update. No markup is ever
// parsed: a string can only become a text node or an attribute's value.

/**
 * Attributes, except: `key` identifies a node among its siblings; `on…` are
 * listeners; `style` is an object; `value` and `checked` are the live state of a
 * control; `mounted` is called with the element once it is in the page.
 * @typedef {{ key?: string, mounted?: (element: any) => void, style?: Record<string, string>,
 *   [listener: `on${string}`]: ((event: any) => unknown) | undefined, [attribute: string]: unknown }} Props
 */
/** @typedef {{ tag: string, props: Props, children: Child[] }} Description */
/** @typedef {Description | string | false | null | undefined | Children} Child */
/** @typedef {Child[]} Children */
/** @typedef {{ node: Element | Text, props: Props, children: Map<string, Rendered>, listener?: EventListener }} Rendered */

const SVG = "http://www.w3.org/2000/svg";
const HTML = "http://www.w3.org/1999/xhtml";

/** @type {WeakMap<Node, Map<string, Rendered>>} */
const roots = new WeakMap();

/**
 * @param {string} selector A tag and its classes, such as "button.primary".
 * @param {Props} [props]
 * @param {Child[]} children
 * @returns {Description}
 */
export function h(selector, props = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const names = [...classes, props.class].filter(Boolean).join(" ");
  return { tag, props: names ? { ...props, class: names } : props, children };
}

/**
 * @param {Node} root
 * @param {Child} content
 */
export function render(root, content) {
  /** @type {(() => void)[]} */
  const mounts = [];
  roots.set(root, patchChildren(root, roots.get(root) ?? new Map(), [content], mounts));
  for (const mount of mounts) mount();
}

/**
 * Names each child by its key or its place. A child that is left out keeps its
 * place, so that its siblings keep their nodes.
 * @param {Child[]} children
 * @returns {[string, Description | string][]}
 */
function identify(children, path = "") {
  return children.flatMap((child, index) => {
    if (!child) return [];
    if (Array.isArray(child)) return identify(child, `${path}${index}.`);
    return [[typeof child === "string" ? `${path}${index}` : `${path}${child.props.key ?? index}<${child.tag}`, child]];
  });
}

/**
 * @param {Node} parent
 * @param {Map<string, Rendered>} before
 * @param {Child[]} children
 * @param {(() => void)[]} mounts
 */
function patchChildren(parent, before, children, mounts) {
  const wanted = new Map(identify(children));
  for (const [id, { node }] of before) {
    if (wanted.has(id)) continue;
    // Closing a dialog, unlike removing it, gives the focus back.
    if (node instanceof HTMLDialogElement) node.close();
    node.remove();
  }
  /** @type {Map<string, Rendered>} */
  const after = new Map();
  let next = parent.firstChild;
  for (const [id, child] of wanted) {
    const rendered = before.get(id) ?? create(parent, child, mounts);
    if (typeof child !== "string") patchElement(rendered, child, mounts);
    else if (rendered.node.nodeValue !== child) rendered.node.nodeValue = child;
    if (rendered.node === next) next = next.nextSibling;
    else parent.insertBefore(rendered.node, next);
    after.set(id, rendered);
  }
  return after;
}

/**
 * @param {Node} parent
 * @param {Description | string} child
 * @param {(() => void)[]} mounts
 * @returns {Rendered}
 */
function create(parent, child, mounts) {
  if (typeof child === "string") return { node: new Text(), props: {}, children: new Map() };
  const node = document.createElementNS(child.tag === "svg" || parent instanceof SVGElement ? SVG : HTML, child.tag);
  const { mounted } = child.props;
  if (mounted) mounts.push(() => mounted(node));
  return { node, props: {}, children: new Map() };
}

/**
 * @param {Rendered} rendered
 * @param {Description} description
 * @param {(() => void)[]} mounts
 */
function patchElement(rendered, { props, children }, mounts) {
  const element = /** @type {HTMLInputElement} */ (rendered.node);
  const before = rendered.props;
  rendered.props = props;
  // Children first: a select can only take the value of an option that it has.
  rendered.children = patchChildren(element, rendered.children, children, mounts);
  for (const name of Object.keys({ ...before, ...props })) {
    const value = props[name];
    if (name === "key" || name === "mounted") continue;
    if (name === "value" || name === "checked") {
      if (element[name] !== value || !(name in before)) Object.assign(element, { [name]: value });
    } else if (name === "style") {
      Object.assign(element.style, value);
    } else if (name.startsWith("on")) {
      // The DOM ignores a listener that it already has, so a prop that goes and comes back is still called once.
      rendered.listener ??= (event) => rendered.props[`on${event.type}`]?.(event);
      if (!(name in before)) element.addEventListener(name.slice(2), rendered.listener);
    } else if (value !== before[name]) {
      if (value == null || (value === false && !name.startsWith("aria-"))) element.removeAttribute(name);
      else element.setAttribute(name, value === true && !name.startsWith("aria-") ? "" : String(value));
    }
  }
}
