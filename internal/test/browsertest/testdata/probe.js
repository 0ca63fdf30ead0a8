// Finds what a user can see and reach, through shadow roots.
globalThis.probe = {
  all(selector, root = document) {
    const hosts = [...root.querySelectorAll("*")].filter((element) => element.shadowRoot);
    return [...root.querySelectorAll(selector), ...hosts.flatMap((host) => this.all(selector, host.shadowRoot))];
  },

  async poll(condition) {
    for (let delay = 10; delay < 200; delay *= 1.3) {
      if (condition()) return true;
      await new Promise((resolve) => setTimeout(resolve, delay));
    }
    return false;
  },

  words: (element) => `${element.innerText ?? ""} ${element.ariaLabel ?? ""}`.replace(/\s+/g, " "),

  // Behind a modal dialog, nothing can be reached.
  find(selector, text = "") {
    const modal = this.all("dialog:modal").at(-1);
    return this.all(selector).find((element) => (!modal || modal.contains(element)) && element.checkVisibility() && this.words(element).includes(text));
  },

  // The middle of an element, once a click there would land on it.
  aim(selector, text) {
    const element = this.find(selector, text);
    if (!element || element.ariaDisabled || !this.still()) return null;
    element.scrollIntoView({ block: "nearest", inline: "nearest" });
    const box = element.getBoundingClientRect();
    const point = [box.x + box.width / 2, box.y + box.height / 2];
    const hit = element.getRootNode().elementFromPoint(...point);
    this.target = element;
    return element.contains(hit) || hit?.parentNode === element.getRootNode().host ? point : null;
  },

  // A live page can move between the aim and the click, which then does nothing.
  guard(event) {
    if (!this.target) return;
    const landed = event.composedPath().includes(this.target) && !this.target.ariaDisabled;
    this.target = null;
    reportClick(landed ? "landed" : "missed");
    if (landed) return;
    event.preventDefault();
    event.stopPropagation();
  },

  still() {
    return this.all("dialog, .dropdown, .notice").every((element) => element.getAnimations().length === 0);
  },

  set(selector, value) {
    const control = this.find(selector);
    const option = control?.options && [...control.options].find(({ text }) => text === value);
    if (!control || (control.options && !option)) return false;
    control.value = option?.value ?? value;
    control.dispatchEvent(new Event("input", { bubbles: true }));
    return true;
  },

  focused() {
    let element = document.activeElement;
    while (element?.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
    return element === document.body ? "" : this.words(element);
  },

  page() {
    return [document.body, ...this.all(".root")].map(this.words).join("\n");
  },

  async violations() {
    // The rules that can find nothing serious are not worth their time.
    const slight = axe._audit.rules.filter(({ impact }) => impact === "minor" || impact === "moderate");
    const rules = Object.fromEntries(slight.map(({ id }) => [id, { enabled: false }]));
    const { violations } = await axe.run(document, { rules, resultTypes: ["violations"], preload: false });
    const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
    const wide = [document.documentElement, ...this.all(".dialog-body")].filter((box) => box.scrollWidth > box.clientWidth);
    return [
      ...serious.flatMap(({ id, nodes }) => nodes.map(({ target, failureSummary }) => `${id} at ${target}: ${failureSummary}`)),
      ...wide.map((box) => `${box.className || "the page"} scrolls sideways`),
    ];
  },
};
addEventListener("click", (event) => probe.guard(event), true);
