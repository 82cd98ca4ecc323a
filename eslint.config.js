import js from '@eslint/js';
import globals from 'globals';

export default [
  { ignores: ['target/', 'pkg/', 'dist/'] },
  js.configs.recommended,
  { rules: { eqeqeq: ['error', 'smart'], 'no-var': 'error', 'prefer-const': 'error' } },
  {
    files: ['extension/**'],
    languageOptions: { globals: { ...globals.browser, ...globals.serviceworker, chrome: 'readonly' } },
    rules: { 'no-eval': 'error', 'no-implied-eval': 'error', 'no-new-func': 'error' },
  },
  {
    // These scripts share one global scope, in which tsc checks their names.
    files: ['extension/collector/**'],
    languageOptions: { sourceType: 'script' },
    rules: { 'no-undef': 'off', 'no-unused-vars': ['error', { vars: 'local' }] },
  },
  { ignores: ['extension/**'], languageOptions: { globals: globals.node } },
];
