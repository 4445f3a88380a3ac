// Three clusters in two accounts. The emulator gives an assumed role's keys the account of that role.

import { IAMClient, ListRolesCommand } from '@aws-sdk/client-iam';
import { AssumeRoleCommand, STSClient } from '@aws-sdk/client-sts';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { linkProviders, NO_QUEUE } from '../deploy/stack.js';
import {
  ACCOUNT,
  describeWith,
  karpenterCharts,
  NODE_CLAIMS,
  NODE_POOLS,
  REGION,
  sandbox,
  startAws,
  startCluster,
  type Aws,
  type Json,
} from '../rig/index.js';
import { seedAccount, seedSystem } from '../rig/prerequisites.js';

const OTHER = '222222222222';
const ACCOUNTS = { dev: ACCOUNT, staging: OTHER, prod: OTHER };
const NAMES = Object.keys(ACCOUNTS) as (keyof typeof ACCOUNTS)[];
const IMAGE = 'ami-12c6146b';

async function inOtherAccount({ clientConfig }: Aws) {
  const role = { RoleArn: `arn:aws:iam::${OTHER}:role/seeder`, RoleSessionName: 'test' };
  const { Credentials: keys } = await new STSClient(clientConfig).send(new AssumeRoleCommand(role));
  return { ...clientConfig, credentials: { accessKeyId: keys!.AccessKeyId!, secretAccessKey: keys!.SecretAccessKey! } };
}

async function nodeRoles(config: Aws['clientConfig']) {
  const { Roles = [] } = await new IAMClient(config).send(new ListRolesCommand({}));
  return Roles.flatMap(({ RoleName = '' }) => /^KarpenterNodeRole-(.*)/.exec(RoleName)?.[1] ?? []).sort();
}

async function startFleet() {
  const [aws, charts] = await Promise.all([startAws(), karpenterCharts()]);
  const other = await inOtherAccount(aws);
  await Promise.all([seedAccount(aws), seedAccount({ clientConfig: other })]);
  const box = sandbox({}, aws);
  const clusters = [];
  for (const name of NAMES) {
    const cluster = await startCluster({ crds: false });
    const stop = aws.use((call, next) =>
      next({ ...call, http: { ...call.http, headers: { ...call.http.headers, 'x-moto-account-id': ACCOUNTS[name] } } }),
    );
    await aws.createCluster(`shop-${name}`, { cluster });
    stop();
    await seedSystem(cluster);
    linkProviders(box.path('karpctl.out', name, 'terraform'));
    clusters.push(cluster);
  }

  function configure({ cpu = 100, tags = {}, assumes = true }) {
    const environment = (name: (typeof NAMES)[number]) => ({
      name: `shop-${name}`,
      terraform: { account: ACCOUNTS[name], ...(assumes && ACCOUNTS[name] === OTHER && { assumeRole: 'deployer' }) },
    });
    const values = {
      nodePools: { default: { limits: { cpu } } },
      ec2NodeClasses: { default: { amiSelectorTerms: [{ id: IMAGE }] } },
    };
    const config = {
      region: REGION,
      terraform: { ...NO_QUEUE, tags, charts: { controller: charts.controller, crds: charts.crd } },
      karpenter: { karpenter_resources: { values: [values] } },
      environments: Object.fromEntries(NAMES.map((name) => [name, environment(name)])),
    };
    box.write({ 'karpctl.json': JSON.stringify(config, null, 2) });
  }

  async function karpctl(line: string, exitCode = 0) {
    const { stdout, stderr, ...result } = await box.karpctl(line.split(' '));
    expect(result.exitCode, stdout + stderr).toBe(exitCode);
    return { stdout, stderr };
  }
  return { aws, other, box, clusters, configure, karpctl };
}

describeWith(['terraform', 'cluster', 'aws', 'crds'], 'a fleet', () => {
  test(
    'is rolled out in order, in its own accounts, and no further than a failure',
    { timeout: 1_800_000 },
    async () => {
      const { aws, other, box, clusters, configure, karpctl } = await startFleet();
      const limits = () =>
        Promise.all(clusters.map(async (each) => (await each.must('GET', `${NODE_POOLS}/default`)).spec.limits.cpu));
      const callsAbout = (name: string) => aws.calls.filter(({ http }) => (http.url + http.body).includes(name));

      // The shell's credentials are for the first account.
      configure({ assumes: false });
      aws.calls.length = 0;
      const refused = await karpctl('apply --env staging --env prod --auto-approve', 1);
      expect(refused.stderr).toMatch(new RegExp(`wrong-account.*(${OTHER}.*${ACCOUNT}|${ACCOUNT}.*${OTHER})`));
      expect([...new Set(aws.calls.map(({ action }) => action))]).toEqual(['GetCallerIdentity']);

      configure({});
      const created = await karpctl('apply --all-envs --auto-approve');
      expect(created.stdout.match(/^(== .*|Cluster: .*|The roll-out .*)$/gm)).toEqual([
        ...NAMES.flatMap((name, index) => [
          `== ${name} (${index + 1} of 3)`,
          `Cluster: arn:aws:eks:${REGION}:${ACCOUNTS[name]}:cluster/shop-${name}`,
        ]),
        'The roll-out is complete: 3 of 3 environments changed.',
      ]);
      expect(await limits()).toEqual([100, 100, 100]);
      expect(await nodeRoles(aws.clientConfig)).toEqual(['shop-dev']);
      expect(await nodeRoles(other)).toEqual(['shop-prod', 'shop-staging']);

      // Terraform fails halfway through the second.
      configure({ cpu: 200, tags: { team: 'shop' } });
      const mend = aws.fail('TagRole', 'AccessDenied', {
        times: Infinity,
        status: 403,
        when: ({ params }) => params.RoleName.includes('staging'),
      });
      aws.calls.length = 0;
      const failed = await karpctl('apply --all-envs --auto-approve', 1);
      expect(failed.stderr).toMatch(/AccessDenied[^]*The run stopped at staging. Done: dev. Not touched: prod./);
      expect(await limits()).toEqual([200, expect.anything(), 100]);
      expect(callsAbout('shop-prod')).toEqual([]);
      mend();

      // A roll that does not end holds the third back too. No controller runs, so this node stays drifted.
      const since = { reason: 'NodePoolDrifted', message: '', lastTransitionTime: '2026-01-01T00:00:00Z' };
      await clusters[1].apply({
        apiVersion: 'karpenter.sh/v1',
        kind: 'NodeClaim',
        metadata: { name: 'old', labels: { 'karpenter.sh/nodepool': 'default' } },
        spec: { nodeClassRef: { group: 'karpenter.k8s.aws', kind: 'EC2NodeClass', name: 'default' }, requirements: [] },
        status: { imageID: IMAGE, conditions: [{ type: 'Drifted', status: 'True', ...since }] },
      });
      const waiting = 'apply --all-envs --auto-approve --wait-for-nodes --timeout 5s';
      expect((await karpctl(waiting, 1)).stderr).toMatch(/roll-timeout[^]*stopped at staging/);
      expect(await limits()).toEqual([200, 200, 100]);
      expect(callsAbout('shop-prod')).toEqual([]);

      // One cluster that cannot be reached hides no other.
      const reopen = aws.fail('DescribeCluster', 'AccessDeniedException', {
        times: Infinity,
        status: 403,
        when: ({ params }) => params.clusterName === 'shop-dev',
      });
      // The stand-in for Karpenter's chart has no controller.
      const rows = (await karpctl('status --all-envs', 1)).stdout.split('\n').map((line) => line.split(/ {2,}/));
      expect(rows.slice(1, 4).map((row) => row.slice(0, 8))).toEqual([
        ['dev', 'not read'],
        ['staging', 'shop-staging', REGION, '1.34', 'none', IMAGE, '0/1', '1'],
        ['prod', 'shop-prod', REGION, '1.34', 'none', IMAGE, '0/0', '0'],
      ]);
      const planned = JSON.parse((await karpctl('plan --all-envs --format json', 1)).stdout);
      expect(planned.environments.map(({ failed, result }: Json) => [failed, result?.changed])).toEqual([
        [true, undefined],
        [false, false],
        [false, true],
      ]);
      await karpctl('snapshot --all-envs -o snapshots', 1);
      expect(readFileSync(box.path('snapshots', 'prod.json'), 'utf8')).toContain('shop-prod');
      reopen();

      await clusters[1].must('DELETE', `${NODE_CLAIMS}/old`);
      expect((await karpctl(waiting)).stdout).toContain('1 of 3 environments changed.');
      expect(await limits()).toEqual([200, 200, 200]);
    },
  );
});
