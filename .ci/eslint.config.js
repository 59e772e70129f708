// ESLint's recommended rules, for the drivers that run on Node.js. tsc finds undefined names.
const js = require("@eslint/js");

module.exports = [js.configs.recommended, { languageOptions: { sourceType: "commonjs" }, rules: { "no-undef": "off" } }];
