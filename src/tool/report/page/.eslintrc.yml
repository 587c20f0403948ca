root: true
extends: eslint:recommended
env: { browser: true, es6: true }
parserOptions: { ecmaVersion: 2019 }
rules:
  # The files become one script and share its top-level names. tsc sees them together and checks those.
  no-undef: off
  no-unused-vars: [error, { vars: local }]
  curly: error
  eqeqeq: error
  indent: [error, 2]
  max-len: [error, 120]
  no-eval: error
  no-restricted-properties: [error, { property: innerHTML }, { property: outerHTML }, { property: insertAdjacentHTML }]
  no-shadow: error
  no-var: error
  prefer-const: error
  quotes: [error, single]
  semi: error
