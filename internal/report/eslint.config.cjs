// .ci/run finds @eslint/js through NODE_PATH, outside the repository.
const { configs } = require("@eslint/js");

module.exports = [
  configs.recommended,
  // tsc knows the browser's names, and reports an undefined one.
  { rules: { "no-undef": "off", eqeqeq: "error", "prefer-const": "error", "no-var": "error" } },
];
