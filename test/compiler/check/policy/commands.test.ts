import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { stringify } from 'yaml';
import { karpctl, project } from '../../../support/cli.js';
import { EXAMPLES, findings, withValues } from '../../../support/render.js';
import { policyOf, POOL, POOL_RULE } from './cases.js';

const BASELINE = readFileSync(join(EXAMPLES, 'policies/baseline.yaml'), 'utf8');
const yaml = (...documents: object[]) => documents.map((each) => stringify(each)).join('---\n');
const HEAVY = { validations: [{ expression: 'object.spec.weight > 50', message: 'Too light' }] };

/** What the policies say of POOL, each as `severity code: message`. */
async function said(documents: object[], pool: object = POOL) {
  const folder = project({ 'pool.yaml': yaml(pool), 'rules.yaml': yaml(...documents) });
  const args = ['validate', 'pool.yaml', '--policy', 'rules.yaml', '--schema-only', '--format', 'json'];
  const diagnostics: Record<string, string>[] = JSON.parse((await karpctl(folder, args)).stdout).diagnostics;
  return diagnostics.map(({ severity, code, message }) => `${severity} ${code}: ${message}`).join('\n');
}

const VALUES = `nodePools:
  default:
    limits: { cpu: 100 }
ec2NodeClasses:
  default:
    amiSelectorTerms: [{ alias: bottlerocket@v1.50.0 }]
    tags: { team: shop }
    metadataOptions:
      httpTokens: optional
`;
const config = (values = VALUES, more = 'policies: [rules]\n') => ({
  ...withValues(values, more),
  'rules/baseline.yaml': BASELINE,
});
const ofPolicies = (found: string[]) => found.filter((each) => /policy|unreadable/.test(each));

describe('policies in a config', () => {
  it("report at the user's line, and pass once it is mended", async () => {
    expect(ofPolicies(await findings(config()))).toEqual(['error policy-violation values.yaml:9']);
    expect(await findings(config(VALUES.replace('optional', 'required')))).toEqual([]);
  });

  it.each(['render', 'plan', 'apply'])('stop %s before it writes', async (command) => {
    const folder = project(config());
    const { exitCode, stderr } = await karpctl(folder, [command]);
    expect([exitCode, existsSync(join(folder, 'karpctl.out'))]).toEqual([1, false]);
    expect(stderr).toContain('EC2NodeClass/default breaks the policy "imdsv2": Nodes must use IMDSv2');
  });

  it('cannot be silenced, or dropped by an environment', async () => {
    const files = config(
      VALUES,
      'policies: [rules]\nignore: [policy-violation]\nenvironments: {dev: {policies: [no]}}\n',
    );
    expect(ofPolicies(await findings(files, '--env', 'dev'))).toEqual([
      'error unreadable-file karpctl.yaml:5',
      'error policy-violation values.yaml:9',
    ]);
  });

  it("warn of diff's new side alone, and hide no effect", async () => {
    const [good, bad] = [project(config(VALUES.replace('optional', 'required'))), project(config())];
    const worse = await karpctl(good, ['diff', good, bad]);
    expect(worse.stderr).toContain('warning[policy-violation]');
    expect(worse.stdout).toContain('httpTokens');
    expect((await karpctl(good, ['diff', bad, good])).stderr).not.toContain('policy');
  });

  it('see the marks that Helm puts on an object', async () => {
    const expression = `object.metadata.labels['app.kubernetes.io/managed-by'] == 'Helm' &&
      object.metadata.annotations['meta.helm.sh/release-name'] == 'karpenter-resources' &&
      object.metadata.annotations['meta.helm.sh/release-namespace'] == 'nodes'`;
    const rules = { 'rules/baseline.yaml': yaml(...policyOf('helm', { validations: [{ expression }] })) };
    const found = async (more: string) =>
      ofPolicies(await findings({ ...config(VALUES, `policies: [rules]\n${more}`), ...rules }));
    expect(await found('terraform: {namespace: nodes}\n')).toEqual([]);
    expect(await found('')).toEqual([expect.stringContaining('error policy-violation')]);
  });

  it('make no text from a sensitive value', async () => {
    const expression = "object.spec.tags.key == 'a'";
    const rules = policyOf('tags', {
      matchConstraints: { resourceRules: [{ ...POOL_RULE, apiGroups: ['*'], resources: ['ec2nodeclasses'] }] },
      validations: [
        {
          expression: `${expression} || size(object.spec.tags) > 9`,
          messageExpression: "'' + object.spec.tags.key.upperAscii()",
        },
      ],
    });
    const secret = '{set_sensitive: [{name: ec2NodeClasses.default.tags.key, value: hunter22}]}';
    const folder = project({
      'karpctl.yaml': `name: demo\npolicies: [rules.yaml]\nkarpenter: {karpenter_resources: ${secret}}\n`,
      'rules.yaml': yaml(...rules),
    });
    const { stdout } = await karpctl(folder, ['validate']);
    expect(stdout).toContain('policy-violation');
    expect(stdout).not.toMatch(/hunter22/i);
  });
});

describe('--policy', () => {
  it('reaches the configs and manifests of a repository', async () => {
    const files = {
      ...config(VALUES, ''),
      'prod/pool.yaml': yaml({ ...POOL, spec: { ...POOL.spec, limits: {} } }),
    };
    const below = Object.fromEntries(
      Object.entries(files).map(([name, text]) => [/\//.test(name) ? name : `dev/${name}`, text]),
    );
    expect(ofPolicies(await findings(below, '.', '--policy', 'rules')).sort()).toEqual([
      'error policy-violation dev/values.yaml:9',
      'error policy-violation prod/pool.yaml:11',
    ]);
  });

  it.each([
    [['Deny', 'Audit'], 'error'],
    [['Warn'], 'warning'],
    [['Audit'], 'note'],
  ])('makes the actions %s a(n) %s', async (validationActions, severity) => {
    expect(await said(policyOf('heavy', HEAVY, { validationActions }))).toBe(
      `${severity} policy-violation: NodePool/web breaks the policy "heavy": Too light.`,
    );
  });

  it('keeps the error of a binding beside the warning of another', async () => {
    const [, warns] = policyOf('warns', {}, { policyName: 'heavy', validationActions: ['Warn'] });
    expect(await said([...policyOf('heavy', HEAVY), warns!])).toMatch(
      /^error policy-violation.*\nwarning policy-violation/,
    );
  });

  it('lets failurePolicy decide an error, but not what is lacking offline', async () => {
    const validations = [{ expression: 'object.spec.replicas > 1' }];
    expect(await said(policyOf('a', { validations }))).toMatch(/^error policy-failed: .*no such key: replicas/);
    expect(await said(policyOf('a', { validations, failurePolicy: 'Ignore' }))).toMatch(/^note policy-failed/);
    const matchConditions = [{ name: 'people', expression: "request.userInfo.username != 'robot'" }];
    expect(await said(policyOf('a', { ...HEAVY, matchConditions, failurePolicy: 'Ignore' }))).toMatch(
      /^error policy-not-evaluable: .*request\.userInfo/,
    );
  });

  it('judges an update too, where the old object is not known', async () => {
    const on = (operation: string, expression: string) =>
      said(
        policyOf('a', {
          matchConstraints: { resourceRules: [{ ...POOL_RULE, operations: [operation] }] },
          validations: [{ expression }],
        }),
      );
    const same = 'oldObject == null || object.spec.weight == oldObject.spec.weight';
    expect(await on('CREATE', same)).toBe('');
    expect(await on('*', same)).toMatch(/^error policy-not-evaluable: .*oldObject\.spec/);
    expect(await on('UPDATE', 'object.spec.weight > 50')).toContain('breaks the policy "a" on an update');
    expect(await on('DELETE', 'false')).toMatch(/^note idle-policy/);
  });

  it('takes parameters from the files, and never passes without them', async () => {
    const rules = policyOf(
      'most',
      {
        paramKind: { apiVersion: 'v1', kind: 'ConfigMap' },
        validations: [
          {
            expression: 'object.spec.weight <= int(params.data.most)',
            messageExpression: "'At most ' + params.data.most",
          },
        ],
      },
      { paramRef: { name: 'limits', namespace: 'ops', parameterNotFoundAction: 'Allow' } },
    );
    const params = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'limits', namespace: 'ops' } };
    expect(await said([...rules, { ...params, data: { most: '5' } }])).toContain('"most": At most 5.');
    expect(await said([...rules, { ...params, data: { most: '10' } }])).toBe('');
    expect(await said(rules)).toMatch(/^error policy-not-evaluable: .*params, the ConfigMap "limits"/);
  });

  it('neither fails nor passes an object for a placeholder', async () => {
    const pool = { ...POOL, spec: { ...POOL.spec, weight: '${WEIGHT}' } };
    for (const failurePolicy of ['Fail', 'Ignore'])
      expect(await said(policyOf('heavy', { ...HEAVY, failurePolicy }), pool)).toMatch(
        /^warning policy-undecided: .*\$\{WEIGHT\}[^\n]*$/,
      );
    expect(await said(policyOf('heavy', HEAVY, { validationActions: ['Audit'] }), pool)).toMatch(
      /^note policy-undecided/,
    );
  });

  const [policy, binding] = policyOf('heavy', HEAVY) as [object, object];
  const misspelt = { matchConstraints: { resourceRules: [{ ...POOL_RULE, resources: ['NodePool'] }] } };
  it.each([
    ['a policy with no binding', [policy], /policy-violation[^]*no binding|no binding[^]*policy-violation/],
    ['a binding with no policy', [binding], /^error policy-not-evaluable: .*"heavy"/],
    ['a file with neither', [POOL], /^error invalid-policy: There is no ValidatingAdmissionPolicy/],
    ['an empty file', [], /^error invalid-policy: There is no document/],
    ['a misspelt kind', [policy, { ...binding, kind: 'ValidatingAdmissionPolicyBindng' }], /kind is missing or wrong/],
    ['a misspelt key', policyOf('a', { ...HEAVY, matchCondition: [] }), /^error .*"matchCondition"/],
    ['a misspelt resource', policyOf('a', { ...HEAVY, ...misspelt }), /^warning idle-policy/],
    ['twins', [policy, ...policyOf('heavy', { ...HEAVY, failurePolicy: 'Ignore' })], /Another Validating/],
  ])('speaks of %s', async (_, documents, wanted) => expect(await said(documents)).toMatch(wanted));
});
