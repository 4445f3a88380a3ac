import type { Code } from '../../base/diagnostics/diagnostic.js';

export const codes = {
  yamlSyntax: { name: 'yaml-syntax', severity: 'error', summary: 'A text is not YAML or JSON as Helm reads it.' },
  duplicateKey: {
    name: 'duplicate-key',
    severity: 'error',
    summary: 'A map holds a key twice. In values and in HCL this is a warning, since Helm and Terraform keep the last.',
  },
  curlyQuotes: {
    name: 'curly-quotes',
    severity: 'warning',
    summary: 'A key or value stands in typographic quotes, which YAML takes as part of the text.',
  },
  valuesNotMap: { name: 'values-not-a-map', severity: 'error', summary: 'A values file holds no map of keys.' },
  valuesIgnored: {
    name: 'values-ignored',
    severity: 'warning',
    summary: 'Helm silently drops a part of a values file or of a `--set` argument, and so does karpctl.',
  },
  setSyntax: {
    name: 'set-syntax',
    severity: 'error',
    summary: "A `--set` argument or a `set` entry does not follow Helm's grammar.",
  },
  setConflict: {
    name: 'set-conflict',
    severity: 'error',
    summary: 'A `--set` argument or a `set` entry reaches into a value that an earlier layer gave another type.',
  },
  templateSyntax: {
    name: 'template-syntax',
    severity: 'error',
    summary: 'A `*.hbs` values file is not a Handlebars template that karpctl can run.',
  },
  templateVariable: {
    name: 'template-variable',
    severity: 'error',
    summary: 'A `*.hbs` values file uses a variable that is not defined, or prints a map, or a list of maps, as text.',
  },
  unknownPath: {
    name: 'unknown-path',
    severity: 'error',
    summary: '`explain` was given a path that no layer and no default holds.',
  },
} as const satisfies Record<string, Code>;
