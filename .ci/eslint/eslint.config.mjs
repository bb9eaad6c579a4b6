import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: {
      "eqeqeq": "error",
      "no-eval": "error",
      "no-var": "error",
      "prefer-const": ["error", { destructuring: "all" }],
      "no-restricted-syntax": ["error", {
        selector: "AssignmentExpression > MemberExpression.left[property.name=/^onkey/]",
        message: "Use addEventListener: a handler set this way swallows the key whenever it returns false.",
      }],
    },
  },
];
