// Times whole processes side by side, and prints a Markdown table. `npm run bench -- WORD` runs the rows that hold WORD.

import { deepStrictEqual } from 'node:assert';
import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { format } from 'prettier';
import { parseAllDocuments } from 'yaml';
import { installPrograms } from '../e2e/rig/install.js';
import { prefixOf, programPath, ROOT } from '../e2e/rig/programs.js';
import { clusterConfig, clusterSnapshot } from './cluster.js';
import {
  avoiding,
  config,
  deployment,
  environmentValues,
  helmfile,
  poolValues,
  repository,
  settingValues,
} from './inputs.js';

const ENVIRONMENTS = 50;

interface Row {
  work: string;
  peer: string;
  commands: [ours: string[], peer: string[]];
  /** Where the peer does the same work: the manifests that ours gave, which must hold the same objects as the peer's. */
  manifests?: (stdout: string, folder: string) => string;
  runs: number;
  /** Compares processor time, with that of child processes, in place of the clock's. */
  cpu?: boolean;
  /** The most that ours may take: as a ratio of times, in megabytes, and as a ratio of peak memory. */
  limit: { time: number; megabytes?: number; memory?: number };
}

const karpctl = (...args: string[]) => [process.execPath, join(ROOT, 'bin', 'karpctl.js'), ...args];
const render = (pools: number | string) => karpctl('render', `${pools}.config.yaml`, '--stdout');
const helm = (pools: number) => [programPath('helm4'), 'template', 'chart', '-f', `${pools}.yaml`];
const node = [process.execPath, '-e', '0'];
const simulate = (pods: number | string) =>
  karpctl(
    'simulate',
    `${pods}.pods.yaml`,
    '--config',
    'unlimited.config.yaml',
    '--zones',
    'eu-west-1a,eu-west-1b,eu-west-1c',
  );

const rehearse = (nodes: number) =>
  karpctl('diff', '1.cluster.json', '2.cluster.json', '--snapshot', `${nodes}.snapshot.json`, '--format', 'json');

const writtenManifests = (out: string) =>
  Array.from({ length: ENVIRONMENTS }, (_, index) => join(out, `env-${index}`, 'manifests'))
    .flatMap((folder) =>
      ['ec2nodeclasses.yaml', 'nodepools.yaml'].map((name) => readFileSync(join(folder, name), 'utf8')),
    )
    .join('');

const ROWS: Row[] = [
  {
    work: '`render --stdout`, 5 pools',
    peer: '`helm template`',
    commands: [render(5), helm(5)],
    manifests: (stdout) => stdout,
    runs: 11,
    limit: { time: 3.5 },
  },
  {
    work: '`render --stdout`, 1,000 pools and classes',
    peer: '`helm template`',
    commands: [render(1000), helm(1000)],
    manifests: (stdout) => stdout,
    runs: 5,
    limit: { time: 2.5, megabytes: 300 },
  },
  {
    work: '`render --all-envs`, 50 environments, with Terraform',
    peer: '`helmfile template`',
    commands: [
      karpctl('render', 'envs.config.yaml', '--all-envs', '-o', 'out'),
      [programPath('helmfile'), 'template', '--skip-deps', '-b', programPath('helm4')],
    ],
    manifests: (_, folder) => writtenManifests(join(folder, 'out')),
    runs: 3,
    limit: { time: 0.5 },
  },
  {
    work: '`diff --all-envs`, an edit that 50 environments share, in CPU time',
    peer: '`validate --all-envs`',
    commands: [
      karpctl('diff', 'fleet', '--against', 'HEAD', '--all-envs', '--format', 'markdown'),
      karpctl('validate', 'fleet', '--all-envs'),
    ],
    runs: 5,
    cpu: true,
    limit: { time: 2 },
  },
  {
    work: '`render`, 5 pools, with Terraform',
    peer: '`node -e 0`',
    commands: [karpctl('render', '5.config.yaml', '-o', 'out'), node],
    runs: 11,
    limit: { time: 8 },
  },
  { work: '`--help`', peer: '`node -e 0`', commands: [karpctl('--help'), node], runs: 11, limit: { time: 2 } },
  {
    work: '`render --stdout`, 10,000 pools and classes',
    peer: '1,000',
    commands: [render(10000), render(1000)],
    runs: 3,
    limit: { time: 12, memory: 12 },
  },
  {
    work: '`validate`, 1,000 pools and classes',
    peer: '100',
    commands: [karpctl('validate', '1000.config.yaml'), karpctl('validate', '100.config.yaml')],
    runs: 5,
    limit: { time: 12 },
  },
  {
    work: '`render --stdout`, 100 pools and 20 settings',
    peer: 'no settings',
    commands: [render('settings'), render(100)],
    runs: 7,
    limit: { time: 3 },
  },
  {
    work: '`validate .`, a repository of 20,000 files',
    peer: 'its Karpenter files',
    commands: [karpctl('validate', 'repository'), karpctl('validate', join('repository', 'karpenter'))],
    runs: 7,
    limit: { time: 5 },
  },
  {
    work: '`simulate`, 10,000 pods',
    peer: '1,000',
    commands: [simulate(10000), simulate(1000)],
    runs: 3,
    limit: { time: 15, megabytes: 512 },
  },
  {
    work: '`simulate`, 1,000 Deployments that each avoid all the others, by CPU time',
    peer: '300',
    commands: [simulate('1000.avoiding'), simulate('300.avoiding')],
    runs: 3,
    cpu: true,
    // There are 11.1 times as many pairs.
    limit: { time: 11.1 },
  },
  {
    work: '`diff --snapshot`, a roll of 5,000 nodes with 150,000 pods, by CPU time',
    peer: 'a tenth of it',
    commands: [rehearse(5000), rehearse(500)],
    runs: 3,
    cpu: true,
    limit: { time: 12, megabytes: 2000 },
  },
];

/** A pull request that gives every class of every environment a new image. */
function writePullRequest(folder: string) {
  mkdirSync(folder);
  writeFileSync(join(folder, 'karpctl.yaml'), config(['5.yaml'], ENVIRONMENTS));
  writeFileSync(join(folder, '5.yaml'), poolValues(5));
  for (let index = 0; index < ENVIRONMENTS; index++)
    writeFileSync(join(folder, `env-${index}.yaml`), environmentValues(index));
  const git = (...args: string[]) =>
    run(['git', '-c', 'user.name=t', '-c', 'user.email=t@example.com', ...args], folder);
  git('init', '-q');
  git('add', '.');
  git('commit', '-qm', 'Add');
  writeFileSync(join(folder, '5.yaml'), poolValues(5).replaceAll(/al2023@v\d+/g, 'al2023@v20260709'));
}

function writeInputs(folder: string) {
  const files: Record<string, string> = {
    'helmfile.yaml': helmfile(ENVIRONMENTS),
    'envs.config.yaml': config(['5.yaml'], ENVIRONMENTS),
    'settings.yaml': settingValues(),
    'settings.config.yaml': config(['100.yaml', 'settings.yaml']),
    'unlimited.config.yaml': config(['nodePools: {default: {limits: null}}']),
  };
  for (const pools of [5, 100, 1000, 10000]) {
    files[`${pools}.yaml`] = poolValues(pools);
    files[`${pools}.config.yaml`] = config([`${pools}.yaml`]);
  }
  for (const release of [1, 2]) files[`${release}.cluster.json`] = clusterConfig(release);
  for (const nodes of [500, 5000]) files[`${nodes}.snapshot.json`] = clusterSnapshot(nodes);
  for (const pods of [1000, 10000]) files[`${pods}.pods.yaml`] = deployment(pods);
  for (const size of [300, 1000]) files[`${size}.avoiding.pods.yaml`] = avoiding(size);
  for (let index = 0; index < ENVIRONMENTS; index++) files[`env-${index}.yaml`] = environmentValues(index);
  for (const [name, text] of Object.entries({ ...files, ...repository(20000) })) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  cpSync(join(ROOT, 'test', 'bench', 'chart'), join(folder, 'chart'), { recursive: true });
  writePullRequest(join(folder, 'fleet'));
}

/** Node cannot read a child's peak memory, so the Python of the test rig starts each process. */
const MEASURE = `
import os, subprocess, sys, time
start = time.perf_counter()
child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL)
_, status, usage = os.wait4(child.pid, 0)
print(time.perf_counter() - start, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024), usage.ru_utime + usage.ru_stime)
sys.exit(1 if status else 0)`;

function run([program, ...args]: string[], folder: string) {
  rmSync(join(folder, 'out'), { recursive: true, force: true });
  const env = {
    PATH: process.env.PATH,
    HOME: folder,
    KUBECONFIG: join(folder, 'none'),
    HELMFILE_UPGRADE_NOTICE_DISABLED: '1',
  };
  const result = spawnSync(program, args, { cwd: folder, env, encoding: 'utf8', maxBuffer: Infinity });
  if (result.status !== 0) throw new Error(`${program} ${args.join(' ')} failed:\n${result.stderr.slice(0, 2000)}`);
  return result.stdout;
}

function measure(command: string[], folder: string, cpu = false) {
  const printed = run([join(prefixOf('main'), 'bin', 'python'), '-S', '-c', MEASURE, ...command], folder);
  const [seconds, bytes, cpuSeconds] = printed.split(' ').map(Number);
  return { milliseconds: (cpu ? cpuSeconds : seconds) * 1000, megabytes: bytes / 1e6 };
}

/** The objects of each kind and name, in the order of their environments. */
function objectsOf(manifests: string) {
  const objects = parseAllDocuments(manifests).map((document) => document.toJS());
  const nameOf = ({ kind, metadata }: (typeof objects)[number]) => `${kind}/${metadata.name}`;
  return objects.filter(Boolean).sort((a, b) => nameOf(a).localeCompare(nameOf(b)));
}

function runRow({ work, peer, commands, manifests, runs, cpu, limit }: Row, folder: string) {
  // This first round also warms the file cache.
  const peerOutput = run(commands[1], folder);
  const output = run(commands[0], folder);
  if (manifests) deepStrictEqual(objectsOf(manifests(output, folder)), objectsOf(peerOutput));
  // The two take turns, so that both meet the same machine.
  const rounds = Array.from({ length: runs }, () => commands.map((command) => measure(command, folder, cpu)));
  const [ours, theirs] = [0, 1].map((side) => ({
    time: rounds.map((round) => round[side].milliseconds).sort((a, b) => a - b)[Math.floor(runs / 2)],
    peak: Math.max(...rounds.map((round) => round[side].megabytes)),
  }));
  const ratio = ours.time / theirs.time;
  const isMet =
    ratio <= limit.time && ours.peak <= Math.min(limit.megabytes ?? Infinity, (limit.memory ?? Infinity) * theirs.peak);
  const shown = ({ time, peak }: typeof ours) => `${Math.round(time)} ms, ${Math.round(peak)} MB`;
  const most = [
    limit.time,
    limit.megabytes && `${limit.megabytes} MB`,
    limit.memory && `${limit.memory} times the memory`,
  ];
  const bound = most.filter(Boolean).join(', ') + (isMet ? '' : ': MISSED');
  if (!isMet) process.exitCode = 1;
  return `| ${[work, shown(ours), peer, shown(theirs), ratio.toFixed(2), bound].join(' | ')} |`;
}

const problem = (await installPrograms()).main;
if (problem) throw new Error(problem);
const folder = mkdtempSync(join(tmpdir(), 'karpctl-bench-'));
try {
  writeInputs(folder);
  const rows = ROWS.filter(({ work, peer }) => (work + peer).includes(process.argv[2] ?? '')).map((row) =>
    runRow(row, folder),
  );
  const page = [
    `Measured on ${cpus().length} cores of ${cpus()[0].model}, Node ${process.versions.node}:\n`,
    '| Work | karpctl | Peer | Its figures | Ratio | At most |',
    '| --- | --- | --- | --- | --- | --- |',
    ...rows,
  ];
  console.log(await format(page.join('\n'), { parser: 'markdown' }));
} finally {
  rmSync(folder, { recursive: true, force: true });
}
