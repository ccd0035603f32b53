import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  { files: ["**/find_switches.js"], languageOptions: { sourceType: "script" } },
  { files: ["src/report/page/**"], languageOptions: { globals: globals.browser } },
  { files: ["tests/projects/{jest,mocha}/**"], languageOptions: { globals: globals.jest } },
];
