import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { ROOT } from '../../support/cli.js';
import { findings, rendered, withValues } from '../../support/render.js';

const CASES = readFileSync(join(ROOT, 'test', 'fixtures', 'chart-1.0.3-specs.jsonl'), 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));

describe("the specs that DND-IT's chart 1.0.3 renders", () => {
  it.each(CASES)('$name', async ({ files, specs }) => {
    const named = Object.fromEntries(files.map((text: string, index: number) => [`${index}.yaml`, text]));
    for (const compat of [[], ['--compat', 'dnd-it-1.0.3']]) {
      const objects = await rendered(named, ...Object.keys(named).flatMap((name) => ['-f', name]), ...compat);
      expect(Object.fromEntries(Object.entries(objects).map(([id, { spec }]) => [id, spec]))).toEqual(specs);
    }
  });
});

describe('where the charts differ', () => {
  const values = withValues(`
nodePools:
  unmarked:
    nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}
    requirements: []
ec2NodeClasses:
  default:
    context: ctx-1
    userData: "a = 1\\r\\nb = 2"
`);

  it('renders every entry and field, and user data byte for byte', async () => {
    const objects = await rendered(values);
    expect(objects).toHaveProperty(['NodePool/unmarked']);
    expect(objects['EC2NodeClass/default'].spec).toMatchObject({ context: 'ctx-1', userData: 'a = 1\r\nb = 2' });
  });

  it("gives that chart's result under compat", async () => {
    const objects = await rendered(values, '--compat', 'dnd-it-1.0.3');
    expect(Object.keys(objects)).toEqual(['EC2NodeClass/default', 'NodePool/default']);
    expect(objects['EC2NodeClass/default'].spec.userData).toBe('a = 1\nb = 2\n');
    expect(objects['EC2NodeClass/default'].spec).not.toHaveProperty('context');
  });

  it('warns where discovery replaces terms, and lets a class opt out', async () => {
    const terms = 'subnetSelectorTerms: [{id: subnet-0a}]\n    securityGroupSelectorTerms: [{id: sg-0a}]';
    const own = `ec2NodeClasses:\n  default:\n    ${terms}\n`;
    expect(await findings(withValues(own))).toEqual([
      'warning discovery-overrides-terms values.yaml:3',
      'warning discovery-overrides-terms values.yaml:4',
    ]);
    const objects = await rendered(withValues(`${own}    eksDiscovery: false\n`));
    expect(objects['EC2NodeClass/default'].spec.subnetSelectorTerms).toEqual([{ id: 'subnet-0a' }]);
  });

  it('merges spec last and as written', async () => {
    const spec = '{tags: {}, detailedMonitoring: false, metadataOptions: {httpPutResponseHopLimit: null}}';
    const objects = await rendered(withValues(`ec2NodeClasses: {default: {spec: ${spec}}}`));
    const { tags, detailedMonitoring, metadataOptions } = objects['EC2NodeClass/default'].spec;
    expect([tags, detailedMonitoring]).toEqual([{}, false]);
    expect(metadataOptions).toEqual({ httpEndpoint: 'enabled', httpProtocolIPv6: 'disabled', httpTokens: 'required' });
  });

  it('adds no role beside an instance profile', async () => {
    const objects = await rendered(withValues('ec2NodeClasses: {default: {instanceProfile: nodes}}'));
    expect(objects['EC2NodeClass/default'].spec).not.toHaveProperty('role');
  });
});
