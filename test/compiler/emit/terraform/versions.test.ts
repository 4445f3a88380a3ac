import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { packagePath } from '../../../../src/base/package-files.js';
import { generate } from './support.js';

/** Terraform's rule: every part must hold, and `~> 3.1` lets only the last number rise. */
function admits(constraint: string, version: string) {
  const order = (other: string) => version.localeCompare(other, 'en', { numeric: true });
  return constraint.split(', ').every((part) => {
    const [operator, bound] = part.split(' ');
    if (operator === '!=') return version !== bound;
    if (operator === '>=') return order(bound) >= 0;
    expect(operator).toBe('~>');
    return order(bound) >= 0 && version.startsWith(bound.replace(/\d+$/, ''));
  });
}

describe.each([
  ['a rendered stack', () => generate().text],
  ['the module', () => readFileSync(packagePath('modules', 'karpenter', 'versions.tf'), 'utf8')],
])('%s', (_, text) => {
  const admitted = (pattern: RegExp, versions: string) =>
    versions.split(' ').filter((version) => admits(pattern.exec(text())![1], version));

  test('excludes the Helm provider 3.1.0, which fails updates', () => {
    const constraint = /"hashicorp\/helm"\s+version\s*= "(.+)"/;
    expect(admitted(constraint, '3.0.2 3.1.0 3.1.1 3.10.0 4.0.0')).toEqual(['3.1.1', '3.10.0']);
  });

  test('excludes OpenTofu 1.7.0 and 1.7.1, which misread imports', () => {
    const constraint = /required_version\s*= "(.+)"/;
    expect(admitted(constraint, '1.4.7 1.5.0 1.7.0 1.7.1 1.7.2 1.10.0')).toEqual(['1.5.0', '1.7.2', '1.10.0']);
  });
});
