import { existsSync, readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { CreateLaunchTemplateCommand } from '@aws-sdk/client-ec2';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { fleetWithoutCapacity } from '../rig/aws/ec2.js';
import { describeWith, listParam, ROOT, sandbox, SHARED, waitFor, type AwsCall } from '../rig/index.js';
import { startProcess } from '../rig/sandbox.js';
import { initFolder } from '../rig/terraform.js';
import { startAccount, type Account } from './account.js';

const TYPE = 'node.kubernetes.io/instance-type';
const CAPACITY = 'karpenter.sh/capacity-type';
const TAGS = { 'karpenter.sh/discovery': 'other,nomad' };
const WANTED = 'TargetCapacitySpecification.TotalTargetCapacity';

function poolEntry(name: string, params = {}, reqs: Record<string, string[]> = {}, sizes = {}) {
  const all = { [TYPE]: ['m5.large', 'm5a.large', 'm6g.large'], [CAPACITY]: ['on-demand'], ...reqs };
  const base = { name, freqPerCpuCore: 2500, launchtemplate: 'client', subnets: TAGS };
  const list = Object.entries(all).map(([Key, Values]) => ({ Key, Values }));
  return { ...sizes, provider: { name: 'karpenter', params: { ...base, reqs: list, ...params } } };
}

const offered = ({ params }: AwsCall, field: string, config = 1) =>
  listParam(params, `LaunchTemplateConfigs.${config}.Overrides`, `.${field}`);

describeWith(['shared'], "the scaler's documented sample", () => {
  test('validates unedited, gives its two types, and none for 10 cores', async () => {
    const sample = readFileSync(join(SHARED, 'specs', 'nomad-provider.md'), 'utf8').split('```')[1]!;
    const box = sandbox({ 'sample.yaml': sample, 'large.yaml': `cpu: 25000${sample}` });
    expect((await box.karpctl(['validate', 'sample.yaml'])).exitCode).toBe(0);
    const { instances } = JSON.parse((await box.karpctl(['instances', 'sample.yaml', '--format', 'json'])).stdout);
    expect(instances.map(({ name }) => name)).toEqual(['t3.2xlarge', 't3a.2xlarge']);
    const large = await box.karpctl(['validate', 'large.yaml']);
    expect(large.exitCode).toBe(1);
    expect(large.stdout).toContain('leave 2 types, and none has at least 10 cores');
  });
});

describeWith(['aws', 'grpcurl', 'terraform'], 'Nomad pools', () => {
  let account: Account;
  beforeAll(async () => {
    account = await startAccount();
  });

  function poolsOf(...entries: object[]) {
    const box = sandbox({ 'pools.json': JSON.stringify(entries) }, account.aws);
    account.aws.calls.length = 0;
    return async (action: string, pool: string, ...args: string[]) => {
      const flags = ['--cluster', 'c', '--pool', pool, '--format', 'json'];
      const result = await box.karpctl(['pool', action, 'pools.json', ...flags, ...args], {
        env: { AWS_MAX_ATTEMPTS: '3' },
      });
      return { ...result, json: result.stdout ? JSON.parse(result.stdout) : undefined };
    };
  }
  const idsOf = ({ json }) => json.instances.map(({ id }) => id).sort();

  test('add, list and remove keep to one pool of one cluster', async () => {
    const pool = poolsOf(poolEntry('web'), poolEntry('w*'));
    const added = await pool('add', 'web', '--count', '3');
    expect(added.exitCode, added.stderr).toBe(0);
    const [fleet] = account.aws.callsTo('CreateFleet');
    expect(new Set(offered(fleet, 'InstanceType'))).toEqual(new Set(['m5.large', 'm5a.large']));
    expect(new Set(offered(fleet, 'SubnetId'))).toEqual(new Set(account.subnetIds));
    expect(account.aws.callsTo('CreateLaunchTemplate')).toEqual([]);

    const old = [await account.launchAsOldPlugin('c/web'), await account.launchAsOldPlugin('c/web')];
    const star = await account.launchAsOldPlugin('c/w*');
    const foreign = [
      star,
      await account.launchAsOldPlugin('other/web'),
      await account.launchTagged({ 'kubernetes.io/cluster/c/web': 'owned' }),
    ];
    const own = [...added.json.launched, ...old].sort();
    expect(own).toHaveLength(5);
    expect(idsOf(await pool('list', 'web'))).toEqual(own);
    expect(idsOf(await pool('list', 'w*'))).toEqual([star]);

    const refused = await pool('remove', 'web', own[0], ...foreign, 'i-*');
    expect(refused.exitCode).toBe(1);
    for (const id of [...foreign, 'i-*']) expect(refused.stderr).toContain(`The instance ${id} `);
    expect((await pool('remove', 'web', own[0], '--dry-run')).exitCode).toBe(0);
    expect(account.aws.callsTo('TerminateInstances')).toEqual([]);

    expect((await pool('remove', 'web', own[0], old[0])).exitCode).toBe(0);
    expect(idsOf(await pool('list', 'web'))).toEqual(own.slice(1).filter((id) => id !== old[0]));
  });

  test('without a launch template it makes one for each architecture, once, and a dry run makes none', async () => {
    const { aws, images, subnetIds, securityGroupId } = account;
    const params = {
      launchtemplate: undefined,
      ami: { 'aws-ids': `${images.amd64}, ${images.arm64}` },
      subnets: { 'aws-ids': `${subnetIds[1]},subnet-0123abcd` },
      securitygroups: TAGS,
      profile: 'nodes',
    };
    const pool = poolsOf(poolEntry('own', params, { [CAPACITY]: ['spot'] }, { disk: '100Gib' }));
    const dry = await pool('add', 'own', '--dry-run');
    expect(dry.json.createLaunchTemplates, dry.stderr).toHaveLength(2);
    expect(dry.stderr).toContain('warning[nomad-resource-not-found]: The launch does without subnet-0123abcd,');
    expect(aws.calls.filter(({ action }) => !action.startsWith('Describe'))).toEqual([]);

    const launched = [...(await pool('add', 'own')).json.launched, ...(await pool('add', 'own')).json.launched];
    expect(await account.runningIds('c/own')).toEqual(launched.sort());
    const made = aws.callsTo('CreateLaunchTemplate').map(({ params }) => params);
    expect(made).toHaveLength(2);
    expect(made[0]).toMatchObject({
      'LaunchTemplateData.SecurityGroupId.1': securityGroupId,
      'LaunchTemplateData.IamInstanceProfile.Name': 'nodes',
      'LaunchTemplateData.BlockDeviceMapping.1.Ebs.VolumeSize': '100',
    });
    const fleet = aws.callsTo('CreateFleet')[1];
    expect(fleet.params['TargetCapacitySpecification.DefaultTargetCapacityType']).toBe('spot');
    const typesByImage = [1, 2].map((config) => {
      const name = fleet.params[`LaunchTemplateConfigs.${config}.LaunchTemplateSpecification.LaunchTemplateName`];
      expect(new Set(offered(fleet, 'SubnetId', config))).toEqual(new Set([subnetIds[1]]));
      const template = made.find(({ LaunchTemplateName }) => LaunchTemplateName === name)!;
      return [template['LaunchTemplateData.ImageId'], offered(fleet, 'InstanceType', config)];
    });
    expect(Object.fromEntries(typesByImage)).toEqual({
      [images.amd64]: ['m5.large', 'm5a.large'],
      [images.arm64]: ['m6g.large'],
    });
  });

  test('a pool that cannot launch says why, at its line', async () => {
    const pool = poolsOf(poolEntry('arm', {}, { [TYPE]: ['m6g.large'] }), poolEntry('gone', { launchtemplate: 'x-y' }));
    expect((await pool('add', 'arm')).stderr).toMatch(
      /architecture and system of ami-\w+ \(amd64, linux\)[^]*pools.json:1:/,
    );
    expect((await pool('add', 'gone')).stderr).toContain('There is no launch template "x-y"');
    expect(account.aws.callsTo('CreateFleet')).toEqual([]);
  });

  test('throttling and lost replies launch exactly the asked number', async () => {
    const pool = poolsOf(poolEntry('lossy'));
    account.aws.loseReply('CreateFleet');
    account.aws.throttle('CreateFleet');
    const first = await pool('add', 'lossy', '--count', '2');
    expect(new Set(account.aws.callsTo('CreateFleet').map(({ params }) => params.ClientToken)).size).toBe(1);
    expect(account.aws.callsTo('CreateFleet')).toHaveLength(3);
    account.aws.loseReply('CreateFleet', { times: 3 });
    const second = await pool('add', 'lossy');
    expect([first.exitCode, second.exitCode]).toEqual([0, 0]);
    const launched = [...first.json.launched, ...second.json.launched].sort();
    expect(launched).toHaveLength(3);
    expect(await account.runningIds('c/lossy')).toEqual(launched);
  });

  test('missing spot capacity falls back to on-demand, and a partial launch is reported', async () => {
    const pool = poolsOf(poolEntry('short', {}, { [CAPACITY]: ['spot', 'on-demand'] }));
    onTestFinished(account.aws.use(oneInstanceThenNoCapacity()));
    account.aws.noCapacity();
    const { exitCode, json, stderr } = await pool('add', 'short', '--count', '3');
    const asked = account.aws
      .callsTo('CreateFleet')
      .map(({ params }) => `${params[WANTED]} ${params['TargetCapacitySpecification.DefaultTargetCapacityType']}`);
    expect(asked).toEqual(['3 spot', '3 on-demand', '2 on-demand']);
    expect(exitCode).toBe(1);
    expect(json.launched).toHaveLength(1);
    expect(json.launched).toEqual(await account.runningIds('c/short'));
    expect(stderr).toContain('Launched 1 of 3 instances for pool "short". InsufficientInstanceCapacity');
  });

  function oneInstanceThenNoCapacity() {
    let isFirst = true;
    return (call: AwsCall, next) => {
      if (call.action !== 'CreateFleet') return next();
      if (!isFirst) return fleetWithoutCapacity(call, 'InsufficientInstanceCapacity');
      isFirst = false;
      return next({ ...call, params: { ...call.params, [WANTED]: '1' } });
    };
  }

  const PLUGIN = join(ROOT, 'bin', 'nomad-ondemand-scaler-karpenter-plugin.js');
  const SERVICE = 'karpenterprovidergrpc.KarpenterService';

  /** As go-plugin starts it. `through` is a program that stands between the test and the plugin. */
  async function startPlugin(through: string[] = []) {
    const box = sandbox({}, account.aws);
    const { AWS_REGION, ...rest } = box.env;
    const env = { ...rest, AWS_DEFAULT_REGION: AWS_REGION, AWS_MAX_ATTEMPTS: '2', BASIC_PLUGIN: 'hello' };
    const [command, ...args] = [...through, PLUGIN, 'job'];
    const child = startProcess(command, args, { env, reject: false });
    const handshake = await new Promise<string>((done) => child.stdout!.once('data', (data) => done(String(data))));
    const socket = /^1\|1\|unix\|(.+)\|grpc\|\n$/.exec(handshake)![1];
    const protos = ['karpenter', 'controller', 'health'].flatMap((name) => ['-proto', `${name}.proto`]);
    const flags = [
      '-plaintext',
      '-unix',
      '-emit-defaults',
      '-import-path',
      join(ROOT, 'templates', 'plugin'),
      ...protos,
    ];
    const call = async (method: string, request = {}) => {
      const args = [...flags, '-authority', 'unused', '-d', JSON.stringify(request), `unix://${socket}`, method];
      const { stdout, stderr, exitCode } = await box.run('grpcurl', args, { reject: false });
      return exitCode === 0 ? JSON.parse(stdout) : stderr;
    };
    return { child, handshake, socket, call };
  }

  const spec = (Resources = {}) => ({
    LaunchTemplate: 'client',
    Subnets: TAGS,
    Resources,
    Requirements: [
      { Key: TYPE, Operator: 'In', Values: ['m5.large', 'm5.xlarge'] },
      { Key: CAPACITY, Operator: 'NotIn', Values: ['spot'] },
    ],
  });

  test('the plugin serves all three calls, and ends when asked', async () => {
    const { child, handshake, socket, call } = await startPlugin();
    expect([dirname(socket), socket].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600]);
    expect(await call('grpc.health.v1.Health/Check', { service: 'plugin' })).toEqual({ status: 'SERVING' });
    child.kill('SIGINT');

    const PoolName = 'p';
    const sized = spec({ cpu: '4m', memory: '4096Mi', storage: '1024Mi' });
    const added = await call(`${SERVICE}/AddInstances`, { PoolName, count: 2, spec: sized });
    expect(added).toEqual({ instanseids: [expect.any(String), expect.any(String)], reason: '' });
    const types = (await account.running('kubernetes.io/cluster/job/p')).map(({ InstanceType }) => InstanceType);
    expect(types).toEqual(['m5.xlarge', 'm5.xlarge']);

    const foreign = await account.launchAsOldPlugin('job/q');
    const instanseids = [added.instanseids[0], foreign, 'i-0123456789abcdef0', ''];
    expect(await call(`${SERVICE}/RemoveInstances`, { PoolName, instanseids })).toEqual({});
    expect(await call(`${SERVICE}/ListInstances`, { PoolName })).toEqual({ instanseids: [added.instanseids[1]] });
    expect(await account.runningIds('job/q')).toEqual([foreign]);

    const undo = account.aws.use(oneInstanceThenNoCapacity());
    expect(await call(`${SERVICE}/AddInstances`, { PoolName, count: 2, spec: spec() })).toEqual({
      instanseids: [expect.any(String)],
      reason: expect.stringContaining('InsufficientInstanceCapacity'),
    });
    undo();
    expect(await call(`${SERVICE}/AddInstances`, { PoolName, count: 1 })).toContain('InvalidArgument');

    await call('plugin.GRPCController/Shutdown');
    const { exitCode, stdout, stderr } = await child;
    expect({ exitCode, stdout }).toEqual({ exitCode: 0, stdout: handshake });
    expect(stderr).toContain(`[WARN] p: Skipped "${foreign}", which lacks the pool's tags.`);
    expect(existsSync(dirname(socket))).toBe(false);
  });

  test("the scaler's repeat of a call whose answer was lost launches nothing more", async () => {
    const { call } = await startPlugin();
    const request = { PoolName: 'doubt', count: 2, spec: spec() };
    account.aws.loseReply('CreateFleet', { times: 2 });
    account.aws.throttle('DescribeInstances', { times: 4 });
    const unknown = {
      instanseids: [],
      reason: expect.stringContaining('Whether EC2 launched 2 instances for that request is unknown'),
    };
    expect(await call(`${SERVICE}/AddInstances`, request)).toEqual(unknown);
    // A refusal of the repeat says nothing about the first request.
    account.aws.fail('CreateFleet', 'IdempotentCallInProgress');
    expect(await call(`${SERVICE}/AddInstances`, request)).toEqual(unknown);
    const { instanseids } = await call(`${SERVICE}/AddInstances`, request);
    expect(instanseids).toHaveLength(2);
    expect(instanseids.sort()).toEqual(await account.runningIds('job/doubt'));
  });

  test('the plugin ends when its parent dies', async () => {
    const parent = "require('child_process').spawn(process.argv[1], process.argv.slice(2), {stdio: 'inherit'})";
    const { child, socket } = await startPlugin([process.execPath, '-e', parent]);
    child.kill('SIGKILL');
    await waitFor('the socket to go', () => !existsSync(socket));
    expect((await child).stderr).toContain('The scaler is gone');
  });

  test('the policy applies, and holds the templates and roles of the pools', async () => {
    const LaunchTemplateData = { ImageId: account.images.amd64 };
    await account.aws.ec2.send(new CreateLaunchTemplateCommand({ LaunchTemplateName: 'bare', LaunchTemplateData }));
    const own = { launchtemplate: undefined, ami: { a: 'b' }, securitygroups: TAGS, profile: 'nodes' };
    const pools = [poolEntry('a'), poolEntry('b', own), poolEntry('c', { launchtemplate: 'bare' })];
    const box = sandbox({ 'pools.json': JSON.stringify(pools) }, account.aws);
    expect((await box.karpctl(['render', 'pools.json', '--cluster', 'job/${x}'])).exitCode).toBe(0);
    await box.run('terraform', ['fmt', '-check', '-diff', 'karpctl.out/terraform']);
    for (const name of ['from-template', 'nodes']) await account.createProfile(name);
    await initFolder(box, 'terraform', 'karpctl.out/terraform');
    await box.run('terraform', ['apply', '-auto-approve', '-no-color'], { cwd: 'karpctl.out/terraform' });
    const { Statement } = JSON.parse(account.aws.callsTo('CreatePolicy')[0].params.PolicyDocument);
    const statement = (id: string) => Statement.find(({ Sid }) => Sid === id);
    expect(statement('PassNodeRoles').Resource.map((arn) => arn.split('/').at(-1))).toEqual(['from-template', 'nodes']);
    expect(statement('UseLaunchTemplates').Resource).toEqual(
      Array(2).fill(expect.stringMatching(/launch-template\/lt-/)),
    );
    expect(Object.values(statement('TerminateOwn').Condition.StringEquals)).toEqual([
      ['job/${x}/a', 'job/${x}/b', 'job/${x}/c'],
    ]);
  });
});
