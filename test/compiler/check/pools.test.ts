import { describe, expect, it } from 'vitest';
import { withValues } from '../../support/render.js';
import { brief, check, req, validate } from './support.js';

const AWS = 'karpenter.k8s.aws/instance-';
const TYPE = 'node.kubernetes.io/instance-type';
const ZONE = 'topology.kubernetes.io/zone';
const ZONE_ID = 'topology.k8s.aws/zone-id';
const requiring = (list: string[], config = '') => check({ pool: `requirements:\n${list.join('\n')}` }, config);
const REGION = 'region: eu-west-1\n';
const ZONES = `${REGION}zones: [eu-west-1a, eu-west-1b]\n`;

describe('requirements', () => {
  // The first requirement is the one to point at.
  it.each<[string, string[], string[], string?]>([
    ['error no-instance-types', [req(`${AWS}cpu`, '"9999"', 'Gt')], [req(`${AWS}cpu`, '"64"', 'Gt')]],
    ['note no-instance-types', [req(`${AWS}family`, 'm9i')], [req(`${AWS}family`, 'm7i')]],
    ['note newer-instance-type', [req(`${AWS}family`, 'm7i, m9i')], [req(`${AWS}family`, 'm9i', 'NotIn')]],
    ['warning unknown-instance-type', [req(TYPE, 'm5.large, m5.xlarg')], [req(TYPE, 'm5.large, m5.xlarge')]],
    [
      'warning unknown-instance-type',
      [req(`${AWS}family`, 'm5.large', 'NotIn')],
      [req(`${AWS}family`, 'g1, cc1', 'NotIn')],
    ],
    ['warning unknown-label-value', [req('kubernetes.io/arch', 'x86_64, arm64')], [req('kubernetes.io/arch', 'amd64')]],
    [
      'warning unknown-label-value',
      [req(`${AWS}size`, 'mircro', 'NotIn')],
      [req(`${AWS}size`, 'micro, metal-96xl', 'NotIn')],
    ],
    [
      'warning excluded-instance-type',
      [req(TYPE, 'm4.xlarge, m5.xlarge'), req(`${AWS}hypervisor`, 'nitro')],
      [req(TYPE, 'm4.xlarge, m5.xlarge'), req(TYPE, 'm4.xlarge', 'NotIn')],
    ],
    [
      'error min-values-unmet',
      [req(`${AWS}family`, 'm5, c5', 'NotIn', ', minValues: 2'), req(TYPE, 'r5.large, r5.xlarge')],
      [req(`${AWS}family`, 'm5, c5', 'NotIn', ', minValues: 2'), req(TYPE, 'r5.large, r6i.xlarge')],
    ],
    [
      'error min-values-unmet',
      [req(ZONE, '', 'Exists', ', minValues: 3')],
      [req(ZONE, '', 'Exists', ', minValues: 2')],
      ZONES,
    ],
    ['warning unknown-zone', [req(ZONE, 'eu-west-1a, us-east-1a')], [req(ZONE, 'eu-west-1a, eu-west-1c')], REGION],
    ['error unknown-zone', [req(ZONE, 'eu-west-1c')], [req(ZONE, 'eu-west-1c', 'NotIn')], ZONES],
    ['error unknown-zone', [req(ZONE, 'eu-west-1a, eu-west-1b', 'NotIn')], [req(ZONE, 'eu-west-1a', 'NotIn')], ZONES],
    ['error unknown-zone', [req(ZONE, 'euw1-az1')], [req('topology.k8s.aws/zone-id', 'euw1-az1')]],
    [
      'warning misspelt-label',
      [req('node.kubernetes.io/instance-family', 'm5')],
      [req('example.com/instance-family', 'm5')],
    ],
    ['warning misspelt-label', [req('capacity-type', 'spot')], [req('capacity-spread', 'a'), req('zone', 'a')]],
    ['warning misspelt-label', [req('kubernetes.io/architecture', 'arm64')], [req('architecture', 'arm64')]],
    ['warning unknown-instance-type', [req(TYPE, 'm5.large, m9g.nano')], [req(TYPE, 't4g.nano')]],
    ['warning unknown-label-value', [req(`${AWS}gpu-name`, 'a10, t4')], [req(`${AWS}gpu-name`, 'k80', 'NotIn')]],
    ['note no-instance-types', [req(`${AWS}gpu-name`, 'rtx-pro-4500')], [req(`${AWS}gpu-name`, 'rtx-pro-4500, t4')]],
    ['error unknown-zone', [req(ZONE, 'eu-west-1x')], [req(ZONE, 'eu-west-1-waw-1a')], REGION],
    ['error unknown-zone', [req(ZONE_ID, 'use1-az1')], [req(ZONE_ID, 'euw1-az1')], REGION],
    [
      'warning unknown-zone',
      [req(ZONE_ID, 'apse2-az1, aps2-az1')],
      [req(ZONE_ID, 'apse2-akl1-az1')],
      'region: ap-southeast-2',
    ],
    ['error unknown-zone', [req(ZONE_ID, 'us-gov-west-1a')], [req(ZONE_ID, 'usgw1-az1')], 'region: us-gov-west-1'],
    ['error pool-never-ready', [req('team', '"a, b"')], [req('team', 'a, b')]],
  ])('%s: %j', async (expected, wrong, right, config) => {
    expect(brief(await requiring(wrong, config))).toEqual([`${expected} @ ${wrong[0]}`]);
    expect(await requiring(right, config)).toEqual([]);
  });

  it.each([
    ['error unknown-zone', `${ZONE}: us-east-1a`, `${ZONE}: eu-west-1a`],
    ['warning misspelt-label', 'node.kubernetes.io/instance-family: m5', 'eks.amazonaws.com/capacityType: SPOT'],
    [
      'warning misspelt-label',
      'node.kubernetes.io/instance-category: c',
      'node.kubernetes.io/instance-category: compute',
    ],
  ])('%s for the label %s', async (expected, wrong, right) => {
    expect(brief(await check({ pool: `labels:\n  ${wrong}` }, REGION))).toEqual([`${expected} @ ${wrong}`]);
    expect(await check({ pool: `labels:\n  ${right}` }, REGION)).toEqual([]);
  });

  it('shows what each requirement removes, and names the pool', async () => {
    const [found] = await requiring([req('kubernetes.io/arch', 'arm64'), req(`${AWS}family`, 'm5')]);
    expect(found?.object).toBe('NodePool/default');
    expect(found?.fix).toMatch(/arch In \[arm64\] removes \d+ of .*\n.*family In \[m5\] removes \d+ of/);
  });

  it("points at the user's label where the chart's defaults hold the requirements", async () => {
    const label = `${TYPE}: m5.large`;
    expect(brief(await check({ pool: `labels:\n  ${label}` }))).toEqual([`error no-instance-types @ ${label}`]);
  });
});

describe('budgets', () => {
  const budgets = (list: string, more = '') => check({ pool: `${more}\ndisruption:\n  budgets: [${list}]` });
  const WINDOW = '{nodes: "0", schedule: "0 9 * * mon-fri", duration: 8h}';

  it('names the hours that no budget covers', async () => {
    const found = await budgets(WINDOW);
    expect(brief(found)).toEqual([`warning budget-gap @ budgets: [${WINDOW}]`]);
    expect(found[0]?.message).toContain('Mon-Fri 00:00-09:00 and 17:00-24:00; Sat-Sun all day');
    expect(await budgets(`${WINDOW}, {nodes: "1"}`)).toEqual([]);
  });

  it('names the reasons that no budget covers, where they can occur', async () => {
    expect((await budgets('{nodes: "1", reasons: [Empty]}'))[0]?.message).toContain(
      'Drifted and Underutilized at all times',
    );
    const pool = 'disruption: {consolidationPolicy: WhenEmpty, budgets: [{nodes: "1", reasons: [Empty, Drifted]}]}';
    expect(await check({ pool })).toEqual([]);
  });

  it('warns of a gap for empty nodes too, unless the user spells it out', async () => {
    const list = '{nodes: "1", reasons: [Drifted, Underutilized]}';
    expect(await budgets(list)).toMatchObject([{ severity: 'warning', code: 'budget-gap' }]);
    expect(await budgets(`${list}, {nodes: 100%, reasons: [Empty]}`)).toEqual([]);
  });

  it('notes an expiry beside a lasting budget of zero', async () => {
    expect(brief(await budgets('{nodes: "0"}', 'expireAfter: 168h'))).toEqual([
      'note expiry-ignores-budget @ expireAfter: 168h',
    ]);
    expect(await budgets('{nodes: "0"}')).toEqual([]);
  });

  it('warns of an expiry that the user set beside a window of zero', async () => {
    const list = `${WINDOW}, {nodes: "1"}`;
    expect(brief(await budgets(list, 'expireAfter: 720h'))).toEqual([
      'warning expiry-ignores-budget @ expireAfter: 720h',
    ]);
    expect(await budgets(list, 'expireAfter: Never')).toEqual([]);
  });

  it.each([
    ['0 0 * * sat-sun', ['error']],
    ['0 0 30 2 *', ['warning']],
    ['0 0 * * sat,sun', []],
  ])('judges the schedule %s', async (schedule, severities) => {
    const found = await budgets(`{nodes: "1"}, {nodes: "2", schedule: "${schedule}", duration: 1h}`);
    expect(found.map(({ severity, code }) => [severity, code])).toEqual(
      severities.map((each) => [each, 'invalid-schedule']),
    );
  });
});

describe("a pool's class", () => {
  it('must exist and be on', async () => {
    const pool = 'nodeClassRef: {name: defualt}';
    expect(await check({ pool })).toMatchObject([
      { code: 'missing-node-class', at: pool, fix: expect.stringContaining('"default"') },
    ]);
    expect(brief(await check({ nodeClass: 'enabled: false' }))).toEqual(['error missing-node-class @ enabled: false']);
    expect(await check({ pool }, 'ignore: [{code: missing-node-class, object: NodePool/default}]')).toEqual([]);
  });

  it('is not missing where it only has an error', async () => {
    expect((await check({ nodeClass: 'kubelet: {maxPods: many}' })).map(({ code }) => code)).toEqual(['wrong-type']);
  });

  it('may be elsewhere for plain manifests', async () => {
    const pool = `apiVersion: karpenter.sh/v1\nkind: NodePool\nmetadata: {name: a}\nspec: {template: {spec: {requirements: [], nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: a}}}}\n`;
    const other = `apiVersion: karpenter.k8s.aws/v1\nkind: EC2NodeClass\nmetadata: {name: b}\nspec: {role: r, amiSelectorTerms: [{alias: al2023@latest}], subnetSelectorTerms: [{id: subnet-1}], securityGroupSelectorTerms: [{id: sg-1}]}\n`;
    expect(await validate({ 'a.yaml': pool }, 'a.yaml')).toEqual([]);
    const found = await validate({ 'a.yaml': `${pool}---\n${other}` }, 'a.yaml');
    expect(found).toMatchObject([{ severity: 'warning', code: 'missing-node-class' }]);
  });
});

it('refuses a repeated taint', async () => {
  const taints = (effect: string) =>
    `taints: [{key: a, effect: NoSchedule}]\nstartupTaints: [{key: a, effect: ${effect}}]`;
  expect(await check({ pool: taints('NoSchedule') })).toMatchObject([{ code: 'pool-never-ready' }]);
  expect(await check({ pool: taints('NoExecute') })).toEqual([]);
});

it('refuses a duration that only the old CRD accepts', async () => {
  const old = (value: string) => check({ pool: `expireAfter: ${value}` }, '', '--karpenter-version', '1.3');
  expect(brief(await old('1h30'))).toEqual(['error undecodable-value @ expireAfter: 1h30']);
  expect(await old('1h30m')).toEqual([]);
});

describe('values', () => {
  const flag = 'nodePools.default.requirements[0].values={t}';
  const dropped = async (values: string, ...args: string[]) =>
    brief(await validate(withValues(values), ...args)).filter((each) => each.includes('set-drops-defaults'));

  it("warns of an index into a list of the chart's defaults", async () => {
    expect(await dropped('', '--set', flag)).toEqual([`warning set-drops-defaults @ --set ${flag}`]);
    const own = `nodePools: {default: {requirements: [{key: ${AWS}category, operator: In, values: [m]}]}}`;
    expect(await dropped(own, '--set', flag)).toEqual([]);
    expect(await dropped('', '--set', 'ec2NodeClasses.default.amiSelectorTerms[0].alias=bottlerocket@v1.30.0')).toEqual(
      [],
    );
  });

  it.each([
    ['nodePools.default.requirements[0].key=a.io/b', `${AWS}cpu, ${AWS}hypervisor, ${AWS}memory, karpenter.sh/`],
    ['ec2NodeClasses.default.blockDeviceMappings[0].deviceName=/dev/xvda', 'lacks [0].ebs and /dev/xvdb.'],
  ])('names what %s drops', async (set, lost) => {
    const found = await validate(withValues(''), '--set', set);
    expect(found.find(({ code }) => code === 'set-drops-defaults')?.message).toContain(lost);
  });

  const controller = (lines: string, more = '') =>
    validate({ 'karpctl.yaml': `name: demo\n${more}\nkarpenter:\n  ${lines}\n` });

  it("warns of an index into a list of the controller's defaults", async () => {
    const set = 'set: [{name: "topologySpreadConstraints[0].maxSkew", value: 2}]';
    expect(brief(await controller(set))).toEqual([`warning set-drops-defaults @ ${set}`]);
    expect(await controller('set: [{name: "tolerations[0].operator", value: Exists}]')).toEqual([]);
  });

  it.each([
    ['{settings: {interruptionQueueName: q}}', '"settings.interruptionQueue"'],
    ['{settings: {aws: {clusterEndpoint: e}}}', '"settings.clusterEndpoint"'],
    ['{resources: {limits: {cpu: 1}}}', '"controller.resources"'],
    ['{webhook: {enabled: true}}', 'dropped it in 1.1.0'],
  ])('warns of the controller value %s', async (values, advice) => {
    const found = await controller(`values: [${values}]`);
    expect(found).toMatchObject([{ code: 'unknown-controller-value', fix: expect.stringContaining(advice) }]);
  });

  it("follows the chart's version, and leaves free-form maps alone", async () => {
    const values =
      'values: [{settings: {disableDryRun: true}, podLabels: {any: thing}, controller: {resources: {x: y}}}]';
    expect(await controller(`version: 1.6.2\n  ${values}`)).toEqual([]);
    expect(await controller(`version: 1.6.1\n  ${values}`)).toMatchObject([
      { fix: 'It needs Karpenter 1.6.2 or later.' },
    ]);
  });

  it('warns of a controller for another cluster', async () => {
    const named = (name: string) =>
      controller(`values: [{settings: {clusterName: ${name}}}]`, 'terraform: {controllerRole: own}');
    expect(await named('other')).toMatchObject([{ code: 'cluster-name-mismatch' }]);
    expect(await named('demo')).toEqual([]);
  });

  it.each([
    ['1.0.8', 'warning'],
    ['1.1.0', 'error'],
    ['1.1.1', 'error'],
    ['1.1.2', 'warning'],
  ])('knows whether Karpenter %s starts on a newer cluster', async (version, severity) => {
    expect(await controller(`version: ${version}`, 'kubernetesVersion: "1.32"')).toMatchObject([{ severity }]);
  });

  it('warns of a Karpenter that is too old for the cluster', async () => {
    const cluster = 'kubernetesVersion: "1.33"';
    expect(brief(await controller('version: 1.4.0', cluster))).toEqual([
      'warning unsupported-kubernetes-version @ version: 1.4.0',
    ]);
    expect(await controller('version: 1.5.0', cluster)).toEqual([]);
  });
});
