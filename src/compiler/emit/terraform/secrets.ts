import type { ReleaseSetSensitive } from '@cdktf/provider-helm/lib/release/index.js';
import { TerraformVariable } from 'cdktf';
import type { Construct } from 'constructs';
import { formatPath } from '../../../base/diagnostics/path.js';
import type { Secret } from '../output.js';
import { hclString } from './expression.js';
import { literal } from './hcl/template.js';
import type { ReleaseProps } from './props.js';

/** The sensitive variables of a stack. */
export class SecretVariables {
  private readonly references = new Map<string, string>();

  constructor(
    scope: Construct,
    private readonly secrets: readonly Secret[],
  ) {
    for (const { variable, release, path } of secrets) {
      if (this.references.has(variable)) continue;
      const description = literal(`The set_sensitive value of ${formatPath(path)} in the ${release} release.`);
      const declared = new TerraformVariable(scope, `secret.${variable}`, {
        description,
        type: 'string',
        sensitive: true,
      });
      this.references.set(variable, declared.stringValue);
    }
  }

  /** The variable that holds this text, if it is a secret. */
  holding(text: string): string | undefined {
    const secret = this.secrets.find(({ value }) => value === text);
    return secret && this.references.get(secret.variable);
  }

  /** `--set` takes the place of a list that only the chart holds, so such a release must be given the chart's values. */
  indexesList(release: Secret['release']): boolean {
    return this.secrets.some(
      (secret) => secret.release === release && secret.path.some((step) => typeof step === 'number'),
    );
  }

  releaseProps(release: Secret['release']): Pick<ReleaseProps, 'setSensitive' | 'setWoRevision'> {
    const entries = this.secrets.filter((secret) => secret.release === release).map((secret) => this.entry(secret));
    // The provider copies all values to `metadata`, which plans print, and masks no path with an index or an escaped
    // dot. With a write-only revision it copies none.
    return entries.length === 0 ? {} : { setSensitive: entries, setWoRevision: 1 };
  }

  private entry({ path, value, variable }: Secret): ReleaseSetSensitive {
    const name = literal(formatPath(path));
    const reference = this.references.get(variable) ?? '';
    if (typeof value !== 'string') return { name, value: reference };
    // The provider reads the value as `--set-string` does, where a backslash, a comma and a brace have a meaning.
    return { name, type: 'string', value: hclString`replace(${reference}, ${'/[\\\\,{]/'}, ${'\\$0'})` };
  }
}
