// What scripts read of the commands that need AWS, a cluster or a registry. test/e2e/deploy/upgrade.test.ts runs these.

import { readFileSync } from 'node:fs';
import { CreateLaunchTemplateCommand } from '@aws-sdk/client-ec2';
import { CLUSTER, type Stack } from '../e2e/deploy/stack.js';
import { appendFolder } from '../e2e/rig/image.js';
import { freePort, NODE_POOLS, sandbox, startRegistry, waitFor } from '../e2e/rig/index.js';
import { keysOf, type Facts } from './facts.js';

/** Runs command lines with one version of karpctl, and keeps each one's exit status and JSON keys. */
function recorder({ box }: Stack, program: string) {
  const facts: Facts = {};
  async function run(line: string, ...unrecorded: string[]) {
    const args = [program, ...line.split(' '), ...unrecorded];
    const { exitCode, stdout, stderr } = await box.run(process.execPath, args, { reject: false });
    const isJson = line.includes('--format json');
    if (isJson && stdout === '') throw new Error(`"karpctl ${line}" printed no JSON.\n${stderr}`);
    const document = isJson ? JSON.parse(stdout) : undefined;
    facts[line] = { exit: exitCode, ...keysOf(document) };
    return document;
  }
  return { facts, run };
}

const labels = { 'app.kubernetes.io/name': 'karpenter' };
const containers = [{ name: 'controller', image: 'karpenter:1.14.1' }];

/** The rig's stand-in for the controller's chart has no Deployment. */
const CONTROLLER = {
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  metadata: { name: 'karpenter', namespace: 'kube-system', labels },
  spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: { containers } } },
};

/** With a hand edit, and a change that replaces nodes, so that the lists have entries. */
async function deploying(stack: Stack, program: string) {
  const { facts, run } = recorder(stack, program);
  await run('status --detailed-exitcode');
  await stack.cluster.must('PATCH', `${NODE_POOLS}/hpc`, { spec: { limits: { cpu: 1 } } });
  await stack.cluster.apply(CONTROLLER);
  const change = ['--set', 'ec2NodeClasses.default.metadataOptions.httpPutResponseHopLimit=1'];
  await run('status --detailed-exitcode --format json', ...change);
  await run('plan --detailed-exitcode --format json --out new.plan', ...change);
  await run('apply new.plan --auto-approve');
  const [mark, header, file] = readFileSync(stack.box.path('new.plan'), 'latin1').split('\n');
  const savedPlan = {
    mark: mark.replace(/ \d\S* [\da-f]{64}$/, ' VERSION SHA256'),
    header: keysOf(JSON.parse(header)).$,
    thenStartsWith: file.slice(0, 2),
  };
  return { ...facts, savedPlan };
}

async function nomadPools(stack: Stack, program: string) {
  const { facts, run } = recorder(stack, program);
  const LaunchTemplateData = { ImageId: 'ami-12c6146b' };
  await stack.aws.ec2.send(new CreateLaunchTemplateCommand({ LaunchTemplateName: 'client', LaunchTemplateData }));
  const params = {
    name: 'web',
    freqPerCpuCore: 2500,
    launchtemplate: 'client',
    subnets: { 'karpenter.sh/discovery': CLUSTER },
    reqs: [{ Key: 'node.kubernetes.io/instance-type', Values: ['m5.large'] }],
  };
  stack.box.write({ 'pools.json': JSON.stringify([{ provider: { name: 'karpenter', params } }]) });
  const flags = 'pools.json --cluster scaler --format json';
  await run(`pool add ${flags} --dry-run`);
  const { launched } = await run(`pool add ${flags}`);
  await run(`pool list ${flags}`);
  await run(`pool remove ${flags}`, ...launched);
  return facts;
}

async function image(stack: Stack, program: string) {
  const { facts, run } = recorder(stack, program);
  const { host } = await startRegistry();
  const base = `${host}/base:latest`;
  await appendFolder(stack.box, sandbox({ file: 'It never runs.' }).folder, undefined, base);
  await stack.box.run('crane', ['mutate', '--set-platform', 'linux/amd64', base, '-t', base]);
  await run('image build --format json -o image', '--base-image', base);
  await run('image push --format json', '--base-image', base, '--repository', `${host}/provisioner`);
  return facts;
}

async function provisioner({ box }: Stack, program: string) {
  const address = `127.0.0.1:${await freePort()}`;
  const args = [program, 'provisioner', 'run', '--cluster', CLUSTER, '--listen', address];
  const child = box.run(process.execPath, args, { reject: false });
  const get = (route: string) => fetch(`http://${address}${route}`);
  await waitFor('the provisioner to be ready', async () => (await get('/readyz').catch(() => undefined))?.ok);
  const routes: Facts = {};
  for (const route of ['/healthz', '/readyz', '/metrics']) routes[route] = (await get(route)).status;
  const metrics = (await (await get('/metrics')).text()).match(/(?<=^# TYPE ).+/gm);
  child.kill('SIGTERM');
  const { exitCode, stderr } = await child;
  const started = stderr.split('\n').find((line) => line.includes('"Started."'));
  return { routes, metrics, log: keysOf(JSON.parse(started ?? '{}')), exitOnSigterm: exitCode };
}

/** Each fixture's name, and what gathers its facts from an applied stack. */
export const LIVE_SURFACES = { deploying, 'nomad-pools': nomadPools, image, provisioner };
