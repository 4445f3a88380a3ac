// Terraform and OpenTofu, evaluated from their files alone.

import type { Form, FormResult, Unread } from './form.js';
import { holdsObjects, holdsValues } from './signs.js';
import { ModuleIndex } from './terraform/roots.js';
import { glance } from './tree.js';

function inOtherSyntax(file: string): Unread[] {
  const text = /\.(tf\.json|tofu|tofu\.json)$/i.test(file) ? (glance(file) ?? '') : '';
  const reason = 'karpctl evaluates only .tf files. Use "karpctl diff --terraform-plan" to judge a change to it.';
  return holdsObjects(text) || holdsValues(text) ? [{ file, reason }] : [];
}

export const terraformForm: Form = async (tree, { accounted, vars, varFiles }) => {
  const index = new ModuleIndex(tree);
  const targets = tree.isFile ? tree.files.filter((file) => file.endsWith('.tf')) : index.roots();
  const results: FormResult[] = [];
  for (const target of targets) {
    const { loadGrammar } = await import('../formats/hcl/syntax/grammar.js');
    const { readRoot } = await import('./terraform/sources.js');
    results.push(await readRoot(target, { tree, index, grammar: await loadGrammar(), vars, varFiles }));
  }
  return {
    sources: results.flatMap(({ sources }) => sources),
    accounted: results.flatMap((result) => result.accounted),
    unread: [
      ...results.flatMap(({ unread }) => unread),
      ...tree.candidates.filter((file) => !accounted.has(file)).flatMap(inOtherSyntax),
    ],
  };
};
