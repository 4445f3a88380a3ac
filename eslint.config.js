import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import ts from 'typescript-eslint';

/** The stages of `src/`, in the order that data moves. A stage imports only the stages before it. */
const STAGES = [
  'diagnostics',
  'values',
  'config',
  'karpenter',
  'aws',
  'catalog',
  'lower',
  'check',
  'emit',
  'impact',
  'simulate',
  'importer',
  'deploy',
  'provisioner',
  'pools',
  'cli',
];

const ONLY_TERRAFORM_USES_CDKTF = {
  regex: '^(cdktf|constructs|@cdktf/)',
  message: 'Only emit/terraform imports CDKTF, so that other commands never load it.',
};

function importRules(stage, extra) {
  const later = STAGES.slice(STAGES.indexOf(stage) + 1);
  const patterns = [...extra];
  if (later.length > 0) {
    patterns.push({ regex: `^(\\.\\./)+(${later.join('|')})/`, message: `${stage}/ imports only earlier stages.` });
  }
  if (STAGES.indexOf(stage) < STAGES.indexOf('importer')) {
    patterns.push({
      regex: '^(\\.\\./)+(compile|index)\\.js$',
      message: `compile() calls ${stage}/, not the reverse.`,
    });
  }
  return { 'no-restricted-imports': ['error', { patterns }] };
}

export default defineConfig(
  { ignores: ['dist', '.cache', '**/karpctl.out'] },
  js.configs.recommended,
  { files: ['**/*.js'], languageOptions: { globals: { process: 'readonly' } } },
  { files: ['test/**/*.ts', '*.ts'], extends: [ts.configs.recommended] },
  {
    files: ['src/**/*.ts', 'scripts/**/*.ts'],
    extends: [ts.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-non-null-assertion': 'error',
      eqeqeq: ['error', 'always', { null: 'ignore' }],
    },
  },
  { files: ['**/*.ts'], rules: { '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }] } },
  {
    files: ['src/**/*.ts'],
    ignores: ['src/cli/**'],
    rules: {
      'no-console': 'error',
      'no-restricted-properties': [
        'error',
        ...['exit', 'exitCode', 'stdout', 'stderr', 'stdin'].map((property) => ({
          object: 'process',
          property,
          message: 'Only cli/ prints, prompts or exits.',
        })),
      ],
    },
  },
  STAGES.map((stage) => ({ files: [`src/${stage}/**/*.ts`], rules: importRules(stage, [ONLY_TERRAFORM_USES_CDKTF]) })),
  { files: ['src/emit/terraform/**/*.ts'], rules: importRules('emit', []) },
);
