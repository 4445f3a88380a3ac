import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { parse } from 'yaml';
import { findings, rendered, withValues } from '../support/render.js';
import { describeWith, programPath, sandbox, SHARED, startCluster } from './rig/index.js';

const FAMILY = 'karpenter.k8s.aws/instance-family';

describeWith(['shared', 'cluster'], "the specification's InstanceTypeSettings", () => {
  const examples = () =>
    [
      ...readFileSync(join(SHARED, 'specs', 'instance-type-settings.md'), 'utf8').matchAll(
        /^```yaml\n(apiVersion[^]*?)^```/gm,
      ),
    ].map(([, text]) => text);
  const project = (documents: string[], values = '') => ({
    ...withValues(values, 'resources: [settings.yaml]\n'),
    'settings.yaml': documents.join('---\n'),
  });

  it('render alone, the first two with a warning about the overhead', async () => {
    const warned = [];
    for (const example of examples()) {
      await rendered(project([example]));
      warned.push(
        (await findings(project([example]))).some((each) => each.startsWith('warning vm-overhead-is-global')),
      );
    }
    expect(warned).toEqual([true, true, false, false]);
  });

  it('render together, into objects that the API server accepts', async () => {
    const pool = `nodePools: {default: {requirements: [{key: ${FAMILY}, operator: In, values: [c4, c5, c5n, m5]}]}}`;
    const objects = await rendered(project(examples(), pool));
    const clusterDNS = ['10.0.1.100'];
    const reserved = {
      clusterDNS,
      kubeReserved: { cpu: '200m', memory: '500Mi', 'ephemeral-storage': '1Gi', pid: '100' },
      evictionHard: { 'memory.available': '500Mi' },
    };
    const pools = Object.values(objects).filter(({ kind }) => kind === 'NodePool');
    const kubelets = pools.map(({ metadata, spec }) => [
      metadata.name,
      objects[`EC2NodeClass/${spec.template.spec.nodeClassRef.name}`].spec.kubelet,
    ]);
    expect(Object.fromEntries(kubelets)).toEqual({
      default: { clusterDNS },
      'default-c4': reserved,
      'default-c5': reserved,
      'default-c5n': { clusterDNS, maxPods: 20 },
    });
    const cluster = await startCluster();
    for (const object of Object.values(objects)) expect((await cluster.dryRun(object)).status).toBe(201);
  });
});

describeWith(['aws'], 'generated user data', () => {
  const SCRIPT = '#!/bin/bash\necho --BOUNDARY\n';
  const userDataOf = async (alias: string, userData: string) => {
    const nodeClass = { amiFamily: null, blockDeviceMappings: null, amiSelectorTerms: [{ alias }], userData };
    const setting = {
      selectors: [{ key: FAMILY, values: ['*'] }],
      kubeletConfiguration: { extraArguments: ['--event-qps=5', '--cluster-domain=a%b'] },
    };
    const values = { ec2NodeClasses: { default: nodeClass }, instanceTypeSettings: { setting } };
    return (await rendered(withValues(JSON.stringify(values))))['EC2NodeClass/default'].spec.userData;
  };
  // The emulator's Python. cloud-init reads user data with the same module.
  const python = async (code: string, input: string) =>
    JSON.parse(
      (
        await sandbox().run(
          join(programPath('moto_server'), '..', 'python'),
          ['-c', `import email, json, sys, tomllib; print(json.dumps(${code}))`],
          { input },
        )
      ).stdout,
    );
  const partsOf = (text: string) =>
    python(
      '[[part.get_content_type(), part.get_payload()] for part in email.message_from_string(sys.stdin.read()).get_payload()]',
      text,
    );

  it("is a MIME archive of the user's script and a NodeConfig on AL2023", async () => {
    const [own, [type, config]] = await partsOf(await userDataOf('al2023@v20240807', SCRIPT));
    expect([own, type]).toEqual([['text/x-shellscript', SCRIPT], 'application/node.eks.aws']);
    expect(parse(config).spec.kubelet.flags).toEqual(['--cluster-domain=a%b', '--event-qps=5']);
  });

  it("adds a script on AL2, which puts the flags after Karpenter's in the kubelet's unit", async () => {
    const [own, [type, script]] = await partsOf(await userDataOf('al2@v20240807', SCRIPT));
    expect([own, type]).toEqual([['text/x-shellscript', SCRIPT], 'text/x-shellscript']);
    const unit = 'etc/eks/containerd/kubelet-containerd.service';
    const box = sandbox({ [unit]: 'ExecStart=/usr/bin/kubelet \\\n  $KUBELET_ARGS $KUBELET_EXTRA_ARGS\n' });
    await box.run('/bin/bash', [], { input: script.replaceAll(' /etc/', ' etc/') });
    expect(readFileSync(box.path(unit), 'utf8')).toContain('$KUBELET_EXTRA_ARGS $KARPCTL_KUBELET_ARGS\n');
    expect(readFileSync(box.path('etc/systemd/system/kubelet.service.d/40-karpctl-args.conf'), 'utf8')).toBe(
      '[Service]\nEnvironment="KARPCTL_KUBELET_ARGS=--cluster-domain=a%%b --event-qps=5"\n',
    );
  });

  it('is TOML on Bottlerocket', async () => {
    const text = await userDataOf('bottlerocket@v1.50.0', 'settings.motd = "a \\"b\\" \\\\"\n');
    expect(await python('tomllib.loads(sys.stdin.read())', text)).toEqual({
      settings: { motd: 'a "b" \\', kubernetes: { 'cluster-domain': 'a%b', 'event-qps': 5 } },
    });
  });
});
