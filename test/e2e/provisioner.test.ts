import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { CreatePlacementGroupCommand, StopInstancesCommand, TerminateInstancesCommand } from '@aws-sdk/client-ec2';
import { beforeAll, expect, onTestFailed, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { nodeBaseImage, pullImage, type PulledImage } from './rig/image.js';
import {
  describeWith,
  freePort,
  NODE_CLASSES,
  NODE_POOLS,
  sandbox,
  startAws,
  startCluster,
  startRegistry,
  waitFor,
} from './rig/index.js';
import type { Aws, Cluster, Json } from './rig/index.js';

const NAME = 'karpctl-provisioner';
const NAMESPACE = 'restricted';
const DEPLOYMENT = `/apis/apps/v1/namespaces/${NAMESPACE}/deployments/${NAME}`;

let cluster: Cluster;
let aws: Aws;
let image: PulledImage;
let imageName: string;

function placed(name: string, group: string, strategy: object = { strategy: 'cluster' }) {
  const annotations = { 'karpctl/placement-group': JSON.stringify({ name: group, nodeClass: name, ...strategy }) };
  const spec = {
    role: 'nodes',
    amiSelectorTerms: [{ alias: 'al2023@v20260101' }],
    subnetSelectorTerms: [{ id: 'subnet-1' }],
    securityGroupSelectorTerms: [{ id: 'sg-1' }],
    placementGroupSelector: { name: group },
  };
  return { apiVersion: 'karpenter.k8s.aws/v1', kind: 'EC2NodeClass', metadata: { name, annotations }, spec };
}

/** Renders a config, and returns a function that installs one of its charts with Helm. */
async function render(provisioner: object, resources: object = {}) {
  const config = {
    name: 'demo',
    region: 'eu-west-1',
    terraform: { namespace: NAMESPACE, tags: { team: 'web' } },
    provisioner: { enabled: true, image: imageName, resyncSeconds: 2, graceSeconds: 1, ...provisioner },
    karpenter: { karpenter_resources: resources },
  };
  const box = sandbox({ 'karpctl.json': JSON.stringify(config) }, cluster);
  const result = await box.karpctl(['render']);
  expect(result.exitCode, result.stderr).toBe(0);
  const install = (chart: 'chart' | 'provisioner', ...flags: string[]) => {
    const release = chart === 'chart' ? 'karpenter-resources' : NAME;
    return box.run('helm3', ['upgrade', '--install', release, `karpctl.out/${chart}`, '-n', NAMESPACE, ...flags]);
  };
  return { box, install };
}

/** Runs the image as the installed Deployment says, with nothing for the cluster but its ServiceAccount's token. */
async function startPod() {
  const { serviceAccountName, containers } = (await cluster.must('GET', DEPLOYMENT)).spec.template.spec;
  const tokenPath = `/api/v1/namespaces/${NAMESPACE}/serviceaccounts/${serviceAccountName}/token`;
  const { token } = (await cluster.must('POST', tokenPath, { spec: {} })).status;
  const address = `127.0.0.1:${await freePort()}`;
  const child = image.run([...containers[0].args, `--listen=${address}`], {
    serviceAccount: { token, 'ca.crt': cluster.ca, namespace: NAMESPACE },
    env: {
      ...Object.fromEntries(containers[0].env.map(({ name, value }: Json) => [name, value])),
      KUBERNETES_SERVICE_HOST: '127.0.0.1',
      KUBERNETES_SERVICE_PORT: new URL(cluster.url).port,
      AWS_EC2_METADATA_DISABLED: 'true',
      AWS_ENDPOINT_URL: aws.url,
      AWS_ACCESS_KEY_ID: 'testing',
      AWS_SECRET_ACCESS_KEY: 'testing',
    },
  });
  let log = '';
  child.stderr.on('data', (chunk) => (log += chunk));
  onTestFailed(() => console.error(log.slice(-4000)));
  const get = (path: string) => fetch(`http://${address}${path}`);
  await waitFor('the pod to start', async () => child.exitCode !== null || (await get('/healthz')).ok);
  expect(child.exitCode, log).toBeNull();
  const pid = Number(readFileSync(`/proc/${child.pid}/task/${child.pid}/children`, 'utf8'));

  const metric = async (series: string) => {
    const lines = (await (await get('/metrics')).text()).split('\n');
    return Number(
      lines
        .find((line) => line.startsWith(`karpctl_provisioner_${series} `))
        ?.split(' ')
        .at(-1) ?? 0,
    );
  };
  /** Waits for `count` more passes of a loop to succeed. */
  const passes = async (loop: string, count = 2) => {
    const series = `passes_total{loop="${loop}",result="success"}`;
    const goal = (await metric(series)) + count;
    await waitFor(`${count} ${loop} passes`, async () => (await metric(series)) >= goal);
  };
  return {
    get,
    metric,
    passes,
    log: () => log,
    ready: () => waitFor('the pod to be ready', async () => (await get('/readyz')).ok),
    stop: (signal: NodeJS.Signals) => (process.kill(pid, signal), child),
    peakBytes: () => 1024 * Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))![1]),
  };
}

async function events(name: string, reason: string): Promise<string[]> {
  const query = `fieldSelector=involvedObject.name=${name},reason=${reason}`;
  return (await cluster.must('GET', `/api/v1/namespaces/default/events?${query}`)).items.map(
    (event: Json) => event.message,
  );
}

const groups = (prefix: string) => [...aws.placementGroups.keys()].filter((name) => name.startsWith(prefix)).sort();

/** The API server's own count of writes to the kinds that the provisioner can write. */
async function writes() {
  const lines: string[] = (await cluster.must('GET', '/metrics')).split('\n');
  return lines
    .filter((line) =>
      /^apiserver_request_total.*resource="(events|nodepools|ec2nodeclasses)".*verb="(POST|PUT|PATCH|APPLY|DELETE)"/.test(
        line,
      ),
    )
    .reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0);
}

describeWith(['cluster', 'crds', 'aws', 'registry', 'helm', 'bwrap'], "the provisioner's image, run as a pod", () => {
  beforeAll(async () => {
    const build = async () => {
      const [{ host }, box] = [await startRegistry(), sandbox()];
      const base = await nodeBaseImage(box, host);
      const pushed = await box.karpctl(['image', 'push', '--base-image', base, '--repository', `${host}/provisioner`]);
      expect(pushed.exitCode, pushed.stderr).toBe(0);
      imageName = pushed.stdout.trim();
      return pullImage(box, imageName);
    };
    [cluster, aws, image] = await Promise.all([startCluster(), startAws(), build()]);
    const labels = { 'pod-security.kubernetes.io/enforce': 'restricted' };
    await cluster.apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: NAMESPACE, labels } });
    await (await render({})).install('provisioner');
  });

  test('its pod is admitted in a restricted namespace, and it may do nothing more than it needs', async () => {
    const { spec } = (await cluster.must('GET', DEPLOYMENT)).spec.template;
    const pod = { apiVersion: 'v1', kind: 'Pod', metadata: { name: 'p', namespace: NAMESPACE }, spec };
    expect((await cluster.dryRun(pod)).status).toBe(201);
    expect((await cluster.dryRun({ ...pod, spec: { ...spec, securityContext: {} } })).status).toBe(403);

    const may = async (verb: string, group: string, resource: string) => {
      const user = `system:serviceaccount:${NAMESPACE}:${NAME}`;
      const review = { spec: { user, resourceAttributes: { verb, group, resource, namespace: NAMESPACE } } };
      return (await cluster.must('POST', '/apis/authorization.k8s.io/v1/subjectaccessreviews', review)).status.allowed;
    };
    expect(await may('watch', 'karpenter.sh', 'nodepools')).toBe(true);
    for (const verb of ['patch', 'create', 'delete']) expect(await may(verb, 'karpenter.sh', 'nodepools')).toBe(false);
    for (const resource of ['secrets', 'configmaps']) expect(await may('get', '', resource)).toBe(false);
  });

  test('Helm 3 and 4 render its chart to the objects in manifests/', async () => {
    const settings = {
      heal: true,
      allowNodeReplacement: true,
      replicas: 2,
      resources: { limits: { memory: '64Mi' }, requests: { cpu: 1 } },
      nodeSelector: { role: 'no' },
      imagePullSecrets: ['012'],
      env: { NOTE: '$(HOME) "{{ .Values }}" \\ é\n' },
    };
    const userData = '#!/bin/bash\r\necho "${x} {{ .Values }} \\ é 😀 \u0007"\n---\n';
    const values = [{ ec2NodeClasses: { shell: { amiSelectorTerms: [{ alias: 'al2023@v20260101' }], userData } } }];
    const objects = (text: string) =>
      Object.fromEntries(
        parseAllDocuments(text)
          .map((each) => each.toJS())
          .map((each) => [`${each.kind}/${each.metadata.name}`, each]),
      );
    for (const { box } of [await render({}), await render(settings, { values })]) {
      const expected = objects(readFileSync(box.path('karpctl.out/manifests/provisioner.yaml'), 'utf8'));
      for (const object of Object.values(expected)) expect([201, 409]).toContain((await cluster.dryRun(object)).status);
      for (const helm of ['helm3', 'helm4']) {
        await box.run(helm, ['lint', '--strict', 'karpctl.out/provisioner']);
        const { stdout } = await box.run(helm, ['template', NAME, 'karpctl.out/provisioner', '-n', NAMESPACE]);
        expect(objects(stdout)).toEqual(expected);
      }
    }
  });

  test('it creates a group, keeps an old one while it holds an instance, and then deletes it', async () => {
    const Tags = [
      { Key: 'karpctl/cluster', Value: 'other' },
      { Key: 'karpctl/node-class', Value: 'hpc' },
    ];
    const TagSpecifications = [{ ResourceType: 'placement-group' as const, Tags }];
    await aws.ec2.send(
      new CreatePlacementGroupCommand({ GroupName: 'life-foreign', Strategy: 'cluster', TagSpecifications }),
    );
    await aws.ec2.send(new CreatePlacementGroupCommand({ GroupName: 'life-untagged', Strategy: 'cluster' }));
    const pod = await startPod();
    await pod.ready();

    await cluster.apply(placed('hpc', 'life-old'));
    expect((await waitFor('the group', () => aws.placementGroups.get('life-old'))).tags).toEqual({
      'karpctl/cluster': 'demo',
      'karpctl/node-class': 'hpc',
      team: 'web',
    });
    const InstanceIds = [await aws.launchInto('life-old')];
    await aws.ec2.send(new StopInstancesCommand({ InstanceIds }));

    await cluster.apply(placed('hpc', 'life-new', { strategy: 'partition', partitionCount: 3 }));
    await waitFor('the old group to be retained', async () => (await events('hpc', 'PlacementGroupRetained')).length);
    expect(aws.placementGroups.get('life-new')).toMatchObject({ strategy: 'partition', partitionCount: 3 });
    expect(aws.callsTo('DeletePlacementGroup')).toEqual([]);

    await aws.ec2.send(new TerminateInstancesCommand({ InstanceIds }));
    await waitFor('the old group to go', () => !aws.placementGroups.has('life-old'));
    await cluster.must('DELETE', `${NODE_CLASSES}/hpc`);
    await waitFor('the new group to go', () => !aws.placementGroups.has('life-new'));
    await waitFor('both Events', async () => (await events('hpc', 'PlacementGroupDeleted')).length === 2);
    await pod.passes('placement', 1);
    expect(groups('life-')).toEqual(['life-foreign', 'life-untagged']);

    expect((await pod.stop('SIGTERM')).exitCode).toBe(0);
    const lines = pod
      .log()
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    expect(lines.filter(({ level }) => level !== 'info')).toEqual([]);
    expect(lines.at(-1).message).toBe('Stopped.');
  });

  test('a hand edit gives an Event and a metric, and is reverted only when healing is on', async () => {
    const secret = 'ec2NodeClasses.default.tags.token';
    const resources = (cpu: number) => ({
      values: [{ nodePools: { default: { limits: { cpu } } } }],
      set_sensitive: [{ name: secret, value: 'hunter2' }],
    });
    const release = ({ install }: Awaited<ReturnType<typeof render>>) => install('chart', '--set', `${secret}=hunter2`);
    const pool = async () => (await cluster.must('GET', `${NODE_POOLS}/default`)).spec;
    const drifted = 'drifted_fields{kind="NodePool",name="default"}';

    const watching = await render({}, resources(100));
    await Promise.all([watching.install('provisioner'), release(watching)]);
    let pod = await startPod();
    await pod.passes('drift', 1);
    for (const kind of ['NodePool', 'EC2NodeClass'])
      expect(await pod.metric(`objects{kind="${kind}",state="in-sync"}`)).toBe(1);
    const edit = { spec: { limits: { cpu: 5 }, template: { spec: { terminationGracePeriod: '7h' } } } };
    await cluster.must('PATCH', `${NODE_POOLS}/default`, edit);
    await waitFor('the metric', async () => (await pod.metric(drifted)) === 2);
    await pod.passes('drift', 1);
    expect(await events('default', 'Drifted')).toEqual([expect.stringContaining('spec.limits.cpu')]);
    expect((await pool()).limits.cpu).toBe(5);
    await pod.stop('SIGTERM');

    await (await render({ heal: true }, resources(100))).install('provisioner');
    pod = await startPod();
    await waitFor('the limit to be reverted', async () => Number((await pool()).limits.cpu) === 100);
    expect((await pool()).template.spec.terminationGracePeriod).toBe('7h');
    expect(await events('default', 'HealWithheld')).toContainEqual(expect.stringContaining('terminationGracePeriod'));

    // The resources' release runs ahead of the provisioner's.
    const next = await render({ heal: true, allowNodeReplacement: true }, resources(200));
    await release(next);
    await pod.passes('drift');
    expect(Number((await pool()).limits.cpu)).toBe(200);
    expect(await pod.metric('objects{kind="NodePool",state="other-revision"}')).toBe(1);
    await pod.stop('SIGTERM');

    await next.install('provisioner');
    await cluster.must('PATCH', `${NODE_CLASSES}/default`, { spec: { tags: { added: 'x' } } });
    pod = await startPod();
    await waitFor('the rest to be reverted', async () => (await pool()).template.spec.terminationGracePeriod !== '7h');
    const { tags } = (await cluster.must('GET', `${NODE_CLASSES}/default`)).spec;
    expect([tags.token, tags.added]).toEqual(['hunter2', undefined]);
    expect(
      JSON.stringify(await cluster.must('GET', `/api/v1/namespaces/${NAMESPACE}/configmaps`)) + pod.log(),
    ).not.toContain('hunter2');
  });

  test('it converges after being killed mid-reconcile, and two copies do with a third of AWS calls throttled', async () => {
    const names = Array.from({ length: 9 }, (_, index) => `crash-${index}`);
    const first = await startPod();
    let creations = 0;
    const undo = aws.use(async (call, next) => {
      const reply = await next();
      if (call.action !== 'CreatePlacementGroup' || ++creations !== 3) return reply;
      await first.stop('SIGKILL');
      return 'drop';
    });
    for (const name of names) await cluster.apply(placed(name, name));
    await waitFor('the kill', () => creations === 3);
    undo();
    const ids = groups('crash-').map((name) => aws.placementGroups.get(name)!.id);
    expect(ids).toHaveLength(3);

    let calls = 0;
    const calm = aws.throttle('*', { times: Infinity, when: () => ++calls % 3 === 0 });
    await Promise.all([startPod(), startPod()]);
    await waitFor('every group', () => groups('crash-').length === names.length);
    expect([...aws.placementGroups.values()].map(({ id }) => id)).toEqual(expect.arrayContaining(ids));
    for (const name of names.slice(1)) await cluster.must('DELETE', `${NODE_CLASSES}/${name}`);
    await waitFor('the unwanted groups to go', () => groups('crash-').length === 1);
    expect(groups('crash-')).toEqual(['crash-0']);
    expect(calls).toBeGreaterThan(20);
    calm();
  });

  test('with 500 classes and groups it stays under 128 MB, and at rest it only lists the groups', async () => {
    const names = Array.from({ length: 500 }, (_, index) => `many-${index}`);
    const script = Array.from({ length: 100 }, (_, line) => `echo step ${line} of the set-up of this node\n`).join('');
    const entry = (name: string) => ({
      amiSelectorTerms: [{ alias: 'al2023@v20260101' }],
      userData: `#!/bin/bash\n${script}echo ${name}\n`,
      placementStrategy: { cluster: { enabled: true } },
    });
    const values = [{ ec2NodeClasses: Object.fromEntries(names.map((name) => [name, entry(name)])) }];
    const { box, install } = await render({ heal: true }, { values });
    await install('provisioner');
    const pod = await startPod();
    const manifests = parseAllDocuments(readFileSync(box.path('karpctl.out/manifests/ec2nodeclasses.yaml'), 'utf8'));
    const classes = manifests.map((each) => each.toJS()).filter(({ metadata }) => metadata.name.startsWith('many-'));
    for (let start = 0; start < classes.length; start += 10)
      await Promise.all(classes.slice(start, start + 10).map(cluster.apply));
    await waitFor('500 groups', async () => (await pod.metric('placement_groups{state="wanted"}')) >= 500);
    expect(await pod.metric('objects{kind="EC2NodeClass",state="in-sync"}')).toBe(500);

    const before = { writes: await writes(), calls: aws.calls.length };
    await pod.passes('placement', 4);
    expect(before.writes).toBeGreaterThan(1000);
    expect(await writes()).toBe(before.writes);
    const calls = aws.calls.slice(before.calls).map(({ action }) => action);
    expect(new Set(calls)).toEqual(new Set(['DescribePlacementGroups']));
    expect(calls.length).toBeLessThanOrEqual(6);
    console.info(`Peak resident memory: ${Math.round(pod.peakBytes() / 1e6)} MB`);
    expect(pod.peakBytes()).toBeLessThan(128e6);
  });

  // This comes last, because the API server that it starts ends with it.
  test('it deletes nothing while the API server is down, and converges after its restart', async () => {
    await cluster.apply(placed('before', 'restart-before'));
    const pod = await startPod();
    await waitFor('the group', () => aws.placementGroups.has('restart-before'));
    await cluster.stop();
    await waitFor('the pod to be unready', async () => (await pod.get('/readyz')).status === 503);
    await sleep(2000);
    expect((await pod.get('/healthz')).ok).toBe(true);
    await cluster.start();
    expect(groups('restart-')).toEqual(['restart-before']);

    await waitFor('the classes to be served', () => cluster.apply(placed('after', 'restart-after')));
    await cluster.must('DELETE', `${NODE_CLASSES}/before`);
    await waitFor('the groups to follow', () => groups('restart-').join() === 'restart-after');
    await pod.ready();
  });
});
