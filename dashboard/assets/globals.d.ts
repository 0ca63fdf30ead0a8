/** The text of styles/elements.css, which the bundler fills in. */
declare const ELEMENT_STYLES: string;
