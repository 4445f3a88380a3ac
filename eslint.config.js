import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import ts from 'typescript-eslint';

const KARPENTER = ['base', 'formats', 'karpenter'];

/** What each folder of `src/` may import, beside itself. docs/architecture.md draws this table. */
const MAY_IMPORT = {
  base: [],
  formats: ['base'],
  karpenter: ['base', 'formats'],
  clients: KARPENTER,
  catalog: [...KARPENTER, 'clients'],
  sources: KARPENTER,
  compiler: [...KARPENTER, 'catalog', 'sources'],
  analysis: [...KARPENTER, 'catalog', 'compiler'],
  deploy: [...KARPENTER, 'clients', 'catalog', 'compiler', 'analysis'],
  provisioner: [...KARPENTER, 'clients', 'catalog', 'compiler', 'analysis'],
  nomad: [...KARPENTER, 'clients', 'catalog', 'compiler'],
  actions: [...KARPENTER, 'clients', 'catalog', 'sources', 'compiler', 'analysis', 'deploy', 'provisioner', 'nomad'],
};

/** The compiler's stages, in the order that data moves. A stage imports only those before it. */
const STAGES = ['config', 'lower', 'check', 'emit', 'importer'];

const NO_CDKTF = {
  regex: '^(cdktf|constructs|@cdktf/)',
  message: 'Only compiler/emit/terraform imports CDKTF, so that other commands never load it.',
};

const NO_DISK = {
  regex: '^node:(fs|os|child_process|https?|net)|/(base/(files/|package-files)|catalog/(store|fetch))',
  message: 'analysis/ is pure: its caller reads the catalog and the cluster.',
};

const COMPARISON = 'BinaryExpression[operator=/^([<>]=?|[!=]==)$/]';

/** Ways to gate on a version of Karpenter without naming the feature. Kubernetes' minor version is `kubernetes`. */
const BARE_GATES = [
  `${COMPARISON}:matches([left.name=minor], [left.property.name=minor]):not([right.type=Identifier][right.name=undefined])`,
  `${COMPARISON}:matches([right.name=minor], [right.property.name=minor])`,
  `${COMPARISON} > :matches(LogicalExpression[operator='??'], ChainExpression):has(Identifier[name=minor])`,
  'CallExpression[callee.name=isAtLeast] > :matches(Literal, TemplateLiteral)',
].map((selector) => ({ selector, message: 'Name the feature in src/karpenter/features.ts, and ask has().' }));

const COMPILER_TYPES_ONLY = {
  regex: '/compiler/',
  allowTypeImports: true,
  message: 'analysis/ takes only types from compiler/. Put what both need in karpenter/ or catalog/.',
};

function beyondFolder(folder) {
  const others = [...Object.keys(MAY_IMPORT), 'cli'].filter((each) => ![folder, ...MAY_IMPORT[folder]].includes(each));
  return {
    regex: `^(\\.\\./)+(${others.join('|')})/`,
    message: `${folder}/ may import only ${['itself', ...MAY_IMPORT[folder]].join(', ')}.`,
  };
}

function laterStages(stage) {
  const later = STAGES.slice(STAGES.indexOf(stage) + 1).map((each) => `${each}/`);
  return {
    regex: `^(\\.\\./)+(${[...later, 'compile\\.js'].join('|')})`,
    message: `${stage}/ comes before that stage.`,
  };
}

function restricted(path, ...patterns) {
  return { files: [`src/${path}/**/*.ts`], rules: { 'no-restricted-imports': ['error', { patterns }] } };
}

export default defineConfig(
  { ignores: ['dist', '.cache', '**/karpctl.out'] },
  js.configs.recommended,
  { files: ['**/*.js'], languageOptions: { globals: { process: 'readonly' } } },
  { files: ['bin/*.js'], languageOptions: { sourceType: 'commonjs' } },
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
  {
    files: ['src/**/*.ts'],
    ignores: ['src/karpenter/{features,version}.ts'],
    rules: { 'no-restricted-syntax': ['error', ...BARE_GATES] },
  },
  Object.keys(MAY_IMPORT).map((folder) => restricted(folder, beyondFolder(folder), NO_CDKTF)),
  STAGES.slice(0, -1).map((stage) =>
    restricted(`compiler/${stage}`, beyondFolder('compiler'), laterStages(stage), NO_CDKTF),
  ),
  restricted('compiler/emit/terraform', beyondFolder('compiler'), laterStages('emit')),
  restricted('analysis', beyondFolder('analysis'), NO_CDKTF, NO_DISK, COMPILER_TYPES_ONLY),
  restricted('cli', NO_CDKTF),
);
