import { describe, expect, it } from 'vitest';
import { compile, diff } from '../../../src/index.js';
import { project } from '../../support/cli.js';
import { findings, rendered } from '../../support/render.js';

const config = (terraform: string, more = '') => ({
  'karpctl.yaml': `name: demo\nregion: eu-west-1\nterraform: ${terraform}\n${more}`,
});

/** A file of the Terraform folder, without its alignment. */
async function printed(name: string, files: Record<string, string>, options = {}) {
  const all = await (await compile({ config: project(files), ...options })).files();
  return all.find(({ path }) => path === `terraform/${name}`)!.text.replace(/\s+/g, ' ');
}

describe('the account', () => {
  it("reaches both providers, with the profile and the role in the token's command", async () => {
    const text = await printed('providers.tf', config('{account: 012345678901, profile: "a ${b}", assumeRole: ci/go}'));
    expect(text).toContain('allowed_account_ids = ["012345678901"] profile = "a $${b}"');
    const role = '"arn:aws:iam::012345678901:role/ci/go"';
    expect(text).toContain(`assume_role { role_arn = ${role} session_name = "karpctl" }`);
    expect(text).toContain(`"--profile", "a $\${b}", "--role-arn", ${role}`);
  });

  it("keeps digits that YAML reads as octal, and takes the role's partition from the region", async () => {
    const files = config('{account: 000000000017, assumeRole: go}', 'environments: {cn: {region: cn-north-1}}');
    expect(await printed('providers.tf', files, { env: 'cn' })).toContain('arn:aws-cn:iam::000000000017:role/go');
  });

  it.each([
    '{account: 12345}',
    '{account: prod}',
    '{assumeRole: deployer}',
    '{account: "111111111111", assumeRole: "arn:aws:iam::222222222222:role/deployer"}',
    '{profile: --debug}',
  ])('refuses %s at its line', async (terraform) => {
    expect(await findings(config(terraform))).toEqual([expect.stringMatching(/^error \S+ karpctl.yaml:3$/)]);
  });

  it.each([
    ['{}', '{account: 111111111111}', 'none'],
    ['{account: 111111111111}', '{account: "111111111111", profile: a, assumeRole: b}', 'none'],
    ['{account: 111111111111}', '{account: 222222222222}', 'unknown'],
    ['{profile: a}', '{profile: b}', 'unknown'],
    ['{assumeRole: "arn:aws:iam::111111111111:role/a"}', '{assumeRole: "arn:aws:iam::111111111111:role/b"}', 'none'],
    ['{assumeRole: "arn:aws:iam::111111111111:role/a"}', '{assumeRole: "arn:aws:iam::222222222222:role/a"}', 'unknown'],
  ])('from %s to %s is %s for nodes', async (was, is, impact) => {
    expect((await diff({ old: project(config(was)), new: project(config(is)) })).pools).toMatchObject([{ impact }]);
  });
});

describe('env, name and region', () => {
  const ENVIRONMENTS = 'environments: {dev: {name: one}, prod: {name: two, region: us-east-1}}\n';
  const keyed = (key: string, more = '') => config(`{backend: {s3: {bucket: b, key: "${key}"}}}`, ENVIRONMENTS + more);

  it("fill a backend's settings, and a variable of the same name wins", async () => {
    const files = keyed('{{env}}/{{ name }}/{{region}}/{{team.id}}', 'vars: {team: {id: 7}}');
    expect(await printed('versions.tf', files, { env: 'prod' })).toContain('key = "prod/two/us-east-1/7"');
    expect(await printed('versions.tf', files, { env: 'dev', vars: { name: '${x}' } })).toContain(
      'key = "dev/$${x}/eu-west-1/7"',
    );
  });

  it('count as shared only the states that come out the same', async () => {
    expect(await findings(keyed('{{name}}'), '--all-envs')).toEqual([]);
    expect(await findings(keyed('{{name}}', 'vars: {name: all}'), '--env', 'dev')).toEqual([
      'warning shared-state karpctl.yaml:3',
    ]);
    const twins = 'environments: {a: {terraform: {account: 111111111111}}, b: {terraform: {account: 222222222222}}}';
    expect(await findings(config('{backend: {s3: {key: "{{name}}"}}}', twins), '--env', 'a')).toEqual([
      'warning shared-state karpctl.yaml:3',
    ]);
  });

  it('never put a placeholder without a value into the key unsaid', async () => {
    expect(await findings(keyed('{{env}}'))).toEqual(['error backend-variable karpctl.yaml:3']);
    expect(await findings(keyed('{{regoin}}'))).toEqual(['error backend-variable karpctl.yaml:3']);
    expect(await findings(keyed('{{something}}'))).toEqual(['warning backend-variable karpctl.yaml:3']);
  });

  it('reach values templates', async () => {
    const files = {
      ...config('{}', `${ENVIRONMENTS}karpenter: {karpenter_resources: {values: [v.yaml.hbs]}}`),
      'v.yaml.hbs': 'ec2NodeClasses: {default: {tags: {at: "{{env}} {{name}} {{region}}"}}}',
    };
    const tag = async (...args: string[]) => (await rendered(files, ...args))['EC2NodeClass/default'].spec.tags.at;
    expect(await tag('--env', 'prod')).toBe('prod two us-east-1');
    expect(await tag('--env', 'dev', '--var', 'env=mine', '--name', 'other')).toBe('mine other eu-west-1');
  });
});
