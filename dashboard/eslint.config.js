import js from "@eslint/js";

const markupSinks = ["innerHTML", "outerHTML", "insertAdjacentHTML", "setHTMLUnsafe", "createContextualFragment", "srcdoc"];

export default [
  { ignores: ["bundle"] },
  js.configs.recommended,
  {
    rules: {
      // tsc knows the browser's globals, and the names that JSDoc types use.
      "no-undef": "off",
      "no-unused-vars": "off",
      eqeqeq: ["error", "smart"],
      "max-lines": ["error", 400],
      "no-console": "error",
      "no-eval": "error",
      "no-new-func": "error",
      "no-shadow": "error",
      "no-var": "error",
      "prefer-const": "error",
      "no-restricted-properties": [
        "error",
        ...markupSinks.map((property) => ({ property, message: "Users' text must stay text: build nodes with h()." })),
      ],
    },
  },
  // A catalog has one job, however many messages there are.
  { files: ["assets/messages/*.js"], rules: { "max-lines": "off" } },
];
