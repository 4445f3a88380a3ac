import { codes as baseCodes } from '../../../base/codes.js';
import type { Code } from '../../../base/diagnostics/diagnostic.js';
import { count } from '../../../base/diagnostics/wording.js';
import { codes } from '../codes.js';
import { LIMITS } from '../../../base/limits.js';

/** A fault at an offset of a YAML text. Its message quotes no value, since a value may be a secret. */
export class YamlProblem extends Error {
  constructor(
    readonly offset: number,
    message: string,
    readonly fix?: string,
    readonly code: Code = codes.yamlSyntax,
  ) {
    super(message);
  }
}

export const QUOTE_IT = 'If it is text, put the whole value in quotes.';

export function tabProblem(offset: number): YamlProblem {
  return new YamlProblem(offset, 'YAML does not allow a tab as indentation.', 'Replace the tab with spaces.');
}

export function startProblem(offset: number, character: string): YamlProblem {
  return new YamlProblem(offset, `A key or a value cannot start with "${character}" here.`, QUOTE_IT);
}

/** `most` is a limit with its unit. */
export function sizeProblem(offset: number, most: string): YamlProblem {
  const message = `The file has more than ${most}, the most that karpctl reads.`;
  return new YamlProblem(offset, message, 'Split the file.', baseCodes.limitExceeded);
}

export function documentsProblem(offset: number): YamlProblem {
  return sizeProblem(offset, count(LIMITS.documents, 'document'));
}

export function depthProblem(offset: number): YamlProblem {
  const message = `Maps and lists are nested more than ${LIMITS.depth} deep, the most that karpctl reads.`;
  return new YamlProblem(offset, message, 'Look for brackets that are never closed.', baseCodes.limitExceeded);
}
