// Classes with a mistake, each followed by its near miss.

import { RELEASES } from '../../../e2e/rig/living/world.js';
import { requirement } from '../objects.js';
import { BOTTLEROCKET, requiring, type LaunchCase } from './case.js';

const MULTIPART = 'multipart/mixed; boundary="B"';
const SMALL = requiring(requirement('node.kubernetes.io/instance-type', 'In', 'm5.large'));
const alias = (text: string) => ({ nodeClass: { amiSelectorTerms: [{ alias: text }] } });
const reserving = (kubeReserved: object) => ({ ...SMALL, nodeClass: { kubelet: { kubeReserved } } });
const toml = (userData: string) => ({ nodeClass: { ...BOTTLEROCKET, userData } });
const script = (bytes: number) => '#!/bin/bash\n'.padEnd(bytes, 'true\n');
const custom = (userData: string) => ({
  nodeClass: { amiFamily: 'Custom', amiSelectorTerms: [{ id: 'ami-0a1' }], userData },
});
const archive = (type: string) => ({
  nodeClass: {
    userData: `MIME-Version: 1.0\nContent-Type: ${type}\n\n--B\nContent-Type: text/x-shellscript\n\n#!/bin/bash\ntrue\n\n--B--\n`,
  },
});

export const CLASSES: Record<string, LaunchCase> = {
  'al2-retired': alias('al2@latest'),
  'al2023-current': alias('al2023@latest'),
  'release-before-kubernetes': alias('al2023@v20200101'),
  'release-published': alias(`al2023@${RELEASES.eks[1]}`),
  'memory-all-reserved': reserving({ memory: '8Gi' }),
  'memory-mostly-reserved': reserving({ memory: '7Gi' }),
  'cpu-all-reserved': reserving({ cpu: '2100m' }),
  'cpu-mostly-reserved': reserving({ cpu: '1900m' }),
  'pods-none': { ...SMALL, nodeClass: { 'kubelet.maxPods': 0 } },
  'pods-one': { ...SMALL, nodeClass: { 'kubelet.maxPods': 1 } },
  'disk-all-reserved': reserving({ 'ephemeral-storage': '19Gi' }),
  'disk-mostly-reserved': reserving({ 'ephemeral-storage': '17Gi' }),
  'threshold-nearly-all': { ...SMALL, nodeClass: { 'kubelet.evictionHard': { 'memory.available': '99%' } } },
  'threshold-switched-off': { ...SMALL, nodeClass: { 'kubelet.evictionHard': { 'memory.available': '100%' } } },
  'toml-broken': toml('[settings.kubernetes\n'),
  'toml-is-script': toml('#!/bin/bash\necho hello\n'),
  'toml-whole': toml('[settings.kubernetes]\n'),
  'toml-wrong-type': toml('[settings.kubernetes]\nkube-api-qps = "30"\n'),
  'toml-right-type': toml('[settings.kubernetes]\nkube-api-qps = 30\n'),
  'toml-dotted-label': toml('[settings.kubernetes.node-labels]\nexample.com = "a"\n'),
  'toml-quoted-label': toml('[settings.kubernetes.node-labels]\n"example.com" = "a"\n'),
  'toml-last-comma': toml('[settings.kubernetes]\nnode-labels = { team = "a", }\n'),
  'toml-key-twice': toml('[settings]\nmotd = "a"\nmotd = "b"\n'),
  'toml-not-a-table': toml('settings = 1\n'),
  'toml-other-case': toml('[settings.Kubernetes]\nkube-api-qps = "30"\n'),
  'toml-list-of-numbers': toml('[settings.kubernetes]\nallowed-unsafe-sysctls = [1]\n'),
  'toml-addresses': toml('[settings.kubernetes]\ncluster-dns-ip = ["10.0.0.1", "10.0.0.2"]\n'),
  'toml-root-other-case': toml('[Settings.kubernetes]\nkube-api-qps = "30"\n'),
  'toml-command-flat': toml('[settings.bootstrap-commands.a]\ncommands = ["apiclient", "get"]\n'),
  'toml-command-nested': toml('[settings.bootstrap-commands.a]\ncommands = [["apiclient", "get"]]\nmode = "once"\n'),
  'toml-pod-mistyped': toml('[settings.kubernetes.static-pods.a]\nenabled = "true"\n'),
  'toml-pod-typed': toml('[settings.kubernetes.static-pods.a]\nenabled = true\nother = 1\n'),
  'toml-provider-mistyped': toml('[settings.kubernetes.credential-providers.a]\nimage-patterns = "*.example.com"\n'),
  'toml-provider-typed': toml('[settings.kubernetes.credential-providers.a]\nimage-patterns = ["*.example.com"]\n'),
  'mime-not-multipart': archive('text/plain'),
  'mime-multipart': archive(MULTIPART),
  'mime-no-boundary': archive('multipart/mixed'),
  'mime-unclosed': { nodeClass: { userData: archive(MULTIPART).nodeClass.userData.replace('--B--\n', '') } },
  'mime-crlf': { nodeClass: { userData: archive(MULTIPART).nodeClass.userData.replaceAll('\n', '\r\n') } },
  'mime-after-blank-line': { nodeClass: { userData: `\n${archive(MULTIPART).nodeClass.userData}` } },
  'script-too-large': { nodeClass: { userData: script(15_500) } },
  // The test cluster's certificate takes 3,152 bytes of the user data, twice as many as that of EKS.
  'script-large': { nodeClass: { userData: script(12_000) } },
  'custom-too-large': custom(script(16_385)),
  'custom-at-limit': custom(script(16_384)),
};
