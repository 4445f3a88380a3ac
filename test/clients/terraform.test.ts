import { chmodSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { fingerprint, checkUnchanged, sha256 } from '../../src/deploy/plan/folder.js';
import { checkStateOwner } from '../../src/deploy/plan/account/owner.js';
import { isPlanFile, loadPlan, savePlan } from '../../src/deploy/plan/saved.js';
import { Redactor } from '../../src/base/secrets.js';
import { checkProviders } from '../../src/deploy/session.js';
import { engineArguments } from '../../src/clients/terraform/arguments.js';
import { findEngine } from '../../src/clients/terraform/engine.js';
import { engineFailure } from '../../src/clients/terraform/failures.js';
import { creationsOf, readInFlight, watchCreations } from '../../src/deploy/apply/in-flight.js';
import { parsePlan, parseState } from '../../src/clients/terraform/plan-json.js';
import { Terraform } from '../../src/clients/terraform/terraform.js';
import type { ValueMap } from '../../src/base/tree.js';
import { project, writeFiles } from '../support/cli.js';
import { pool, proposal, target } from '../deploy/fixtures.js';

afterEach(() => void vi.unstubAllEnvs());

function programs(scripts: Record<string, string>) {
  const folder = project(
    Object.fromEntries(Object.entries(scripts).map(([name, text]) => [name, `#!/bin/sh\n${text}`])),
  );
  for (const name of Object.keys(scripts)) chmodSync(join(folder, name), 0o755);
  return folder;
}

describe.skipIf(process.platform === 'win32')('the engine', () => {
  it('is the chosen one, or else the one that the folder last ran with, or else Terraform', () => {
    vi.stubEnv('PATH', [programs({ tofu: '' }), programs({ terraform: '' })].join(delimiter));
    const tofus = project({ '.terraform.lock.hcl': 'provider "registry.opentofu.org/hashicorp/aws" {}' });
    expect(findEngine(undefined, project()).name).toBe('Terraform');
    expect(findEngine(undefined, tofus).name).toBe('OpenTofu');
    expect(findEngine('terraform', tofus).name).toBe('Terraform');
    expect(findEngine(join(programs({ 'tofu-1.9': '' }), 'tofu-1.9'), tofus).name).toBe('OpenTofu');
    expect(() => findEngine('terrafrom', tofus)).toThrow('"terrafrom" is not a program');
  });

  function fake(script: string) {
    const folder = project({ '.terraform/providers': '' });
    const lines: string[] = [];
    const engine = findEngine(join(programs({ terraform: script }), 'terraform'), folder);
    const terraform = new Terraform(engine, folder, new Redactor().add(['hunter22']), (line) => lines.push(line));
    return { terraform, folder, lines };
  }

  it('gets variables through its environment, without those that would redirect Helm', async () => {
    vi.stubEnv('KUBE_CONFIG_PATHS', '/elsewhere');
    const { terraform, folder } = fake(`
      [ $1 = show ] && echo {} && exit
      echo "$* $TF_VAR_token [$KUBE_CONFIG_PATHS] $(cat karpctl-imports.tf.json)" > seen
      for last; do :; done; : > "\${last#-out=}"`);
    await terraform.plan({ args: [], variables: { token: 'hunter22' }, imports: [{ to: 'a.b', id: 'c' }] });
    expect(readFileSync(join(folder, 'seen'), 'utf8')).toMatch(/^plan( -\S+)+ hunter22 \[\] \{"import":\[\{"to":"a.b"/);
    expect(existsSync(join(folder, 'karpctl-imports.tf.json'))).toBe(false);
  });

  it('runs init when asked to, and tries once more', async () => {
    const { terraform, lines } = fake(`
      [ $1 = init ] && touch ready && exit
      [ -f ready ] || { echo 'Error: Required plugins are not installed' >&2; exit 1; }`);
    expect((await terraform.state()).resources.size).toBe(0);
    expect(lines).toEqual(["Installing Terraform's providers..."]);
  });

  it('says first that the state is unsaved, though the cause is one that has a message of its own', async () => {
    const { terraform } = fake(`
      echo 'Error: Failed to save state: api error ExpiredToken: The provided token has expired.' >&2
      echo 'the state has been written to the file "errored.tfstate"' >&2; exit 1`);
    await expect(terraform.apply(Buffer.alloc(0), [])).rejects.toMatchObject({
      diagnostics: [{ code: 'state-not-saved', fix: expect.stringContaining('state push errored.tfstate') }],
    });
  });

  it('calls the plan stale where a chart changes under the apply', async () => {
    const { terraform } = fake(
      `printf 'Call to function "filesha256" failed: function returned an inconsistent\\nresult.' >&2; exit 1`,
    );
    await expect(terraform.apply(Buffer.alloc(0), [])).rejects.toMatchObject({ diagnostics: [{ code: 'stale-plan' }] });
  });

  it('is asked for the state where the local one is empty, since a new backend may hold another', async () => {
    const resources = [{ mode: 'managed', type: 't', name: 'n', instances: [{}] }];
    const { terraform, folder } = fake(`echo '${JSON.stringify({ resources })}'`);
    writeFiles(folder, { 'terraform.tfstate': '{"resources": []}' });
    expect([...(await terraform.state()).resources.keys()]).toEqual(['t.n']);
  });

  it('has its progress and its errors cleared of secrets', async () => {
    const { terraform, lines } = fake(`echo 'id=hunter22'; echo 'Error: Invalid value: "hunter22"' >&2; exit 1`);
    await expect(terraform.apply(Buffer.alloc(0), [])).rejects.toThrow('Invalid value: "(sensitive value)"');
    expect(lines).toEqual(['id=(sensitive value)']);
  });
});

describe('a creation that an apply started', () => {
  const CLUSTER = 'arn:aws-cn:eks:cn-north-1:111:cluster/demo';
  const creating = (address: string, after: ValueMap) =>
    ({
      address,
      type: address.split('.')[0],
      action: 'create',
      imported: false,
      before: undefined,
      after,
      attributes: [],
    }) as const;
  const planned = creationsOf(
    [
      creating('aws_iam_role.node', { name: 'nodes', path: '/' }),
      creating('aws_iam_policy.one', { name: 'one', path: '/' }),
      creating('aws_eks_access_entry.node', { cluster_name: 'demo' }),
      creating('aws_sqs_queue.interruption', { name: 'q' }),
    ],
    CLUSTER,
  );

  it('has the id that its provider imports it by', () => {
    const ids = ['nodes', 'arn:aws-cn:iam::111:policy/one', 'demo:arn:aws-cn:iam::111:role/nodes'];
    expect(planned.map(({ id }) => id)).toEqual([...ids, undefined]);
  });

  it('is ours once Terraform has ended without finding its name taken', () => {
    const folder = project();
    const noted = () => readInFlight(folder, CLUSTER).map(({ address, surelyOurs }) => [address, surelyOurs]);
    const watcher = watchCreations(folder, CLUSTER, planned);
    for (const { address } of planned.slice(0, 2)) watcher.onLine(`${address}: Creating...`);
    expect(noted()).toEqual([
      ['aws_iam_role.node', false],
      ['aws_iam_policy.one', false],
    ]);
    const stderr = 'Error: EntityAlreadyExists\n  with aws_iam_role.node,\nError: canceled\n  with aws_iam_policy.one,';
    watcher.onEnd({ failed: true, interrupted: true, stdout: '', stderr });
    expect(noted()).toEqual([['aws_iam_policy.one', true]]);
    expect(readInFlight(folder, 'another')).toEqual([]);
    watcher.onEnd({ failed: false, interrupted: false, stdout: '', stderr: '' });
    expect(noted()).toEqual([]);
  });
});

describe('the arguments after --', () => {
  it('go to the plan, and to the apply where they say how to run', () => {
    expect(
      engineArguments(['-target', 'a.b', '--lock-timeout=1m', '-var', 'a=b=c', '-var-file=x', '-destroy']),
    ).toEqual({
      plan: ['-target=a.b', '-lock-timeout=1m', '-var=a=b=c', `-var-file=${resolve('x')}`, '-destroy'],
      run: ['-lock-timeout=1m'],
    });
  });

  it.each([['-auto-approve'], ['-out=x'], ['-state=other'], ['a=hunter22']])('may not be %s', (arg) => {
    expect(engineArguments([arg])).toEqual({
      message: expect.not.stringContaining('hunter22'),
      fix: expect.any(String),
    });
  });
});

describe('a plan', () => {
  const files = {
    'chart/values.yaml': 'a: 1\n',
    'chart/templates/pools.yaml': '',
    'terraform/main.tf': '',
  };

  it('goes stale with any input of Terraform or Helm, and with nothing else', () => {
    const folder = project(files);
    const planned = fingerprint(folder);
    writeFiles(folder, {
      'terraform/terraform.tfstate': '',
      'terraform/.terraform/x.tf': '',
      'image/x': '',
      'saved.plan': '',
    });
    checkUnchanged(folder, planned);
    writeFiles(folder, { 'terraform/x_override.tf': '', 'chart/values.yaml': 'a: 2\n' });
    expect(() => checkUnchanged(folder, planned)).toThrow('chart/values.yaml and terraform/x_override.tf');
    expect(() => checkUnchanged(join(folder, 'gone'), planned)).toThrow('is not there');
  });

  it('is read back as it was saved, or not at all', () => {
    const folder = project({ ...files, raw: 'PK\u0003\u0004\n' });
    const path = join(folder, 'p');
    const file = Buffer.from([0x50, 0x4b, 10, 0, 255]);
    savePlan(path, { target: target([pool()]), proposal: proposal(), folder, engine: 'tofu', revertEdits: true, file });
    expect(loadPlan(path)).toMatchObject({ folder, file, engine: 'tofu', target: { objects: [{ value: pool() }] } });
    expect(['p', 'raw', 'chart', 'chart/values.yaml', 'none'].filter((name) => isPlanFile(join(folder, name)))).toEqual(
      ['p', 'raw'],
    );
    expect(() => loadPlan(join(folder, 'raw'))).toThrow('was not saved by karpctl');
    writeFileSync(path, readFileSync(path).subarray(0, -1));
    expect(() => loadPlan(path)).toThrow('is damaged');
  });

  it("is judged by its format, and not by karpctl's version", () => {
    const saved = (format?: number) => {
      const body = `${JSON.stringify({ format, target: target([]), folder: '.', relativeFolder: '.' })}\nPK`;
      return loadPlan(join(project({ p: `karpctl-plan 9.9.9 ${sha256(body)}\n${body}` }), 'p'));
    };
    expect([saved().format, saved(2).format]).toEqual([1, 2]);
    expect(() => saved(3)).toThrow('was saved by karpctl 9.9.9, in a format');
  });
});

describe('another cluster', () => {
  const eks = {
    name: 'demo',
    arn: 'arn:aws:eks:eu-west-1:111:cluster/demo',
    region: 'eu-west-1',
    endpoint: 'https://A.example',
    caData: '',
    version: '',
  };
  const state = (arn: string, name = 'demo') =>
    parseState(
      JSON.stringify({
        outputs: { cluster_name: { value: name } },
        resources: [{ mode: 'managed', type: 't', name: 'n', instances: [{ attributes: { arn } }] }],
      }),
    );

  it("is known by its state's name, account or region", () => {
    checkStateOwner(state('arn:aws:iam::111:role/x'), eks);
    expect(() => checkStateOwner(state('', 'prod'), eks)).toThrow('the cluster "prod"');
    expect(() => checkStateOwner(state('arn:aws:iam::222:role/x'), eks)).toThrow('the account 222');
    expect(() => checkStateOwner(state('arn:aws:sqs:us-east-1:111:x'), eks)).toThrow('the region us-east-1');
  });

  it("is known by what Terraform's own data sources found", () => {
    const finding = (name: string, values: object) =>
      parsePlan(
        JSON.stringify({
          prior_state: { values: { root_module: { resources: [{ mode: 'data', address: `data.${name}`, values }] } } },
        }),
      );
    checkProviders(finding('aws_eks_cluster.this', { endpoint: 'https://a.example:443/' }), eks);
    expect(() => checkProviders(finding('aws_eks_cluster.this', { endpoint: 'https://b.example' }), eks)).toThrow(
      'b.example',
    );
    checkProviders(finding('aws_region.mine', { region: 'us-east-1' }), eks);
    expect(() => checkProviders(finding('aws_caller_identity.current', { account_id: '222' }), eks)).toThrow('222');
  });
});

it('a lock file with a provider that the stack rules out gets the way to a newer one', () => {
  const stderr = `Error: Failed to resolve provider packages

Could not resolve provider hashicorp/helm: locked provider
registry.opentofu.org/hashicorp/helm 3.1.0 does not match configured version
constraint ~> 3.1, != 3.1.0; must use tofu init -upgrade to allow selection of new versions`;
  const engine = { name: 'OpenTofu', path: 'tofu', command: 'tofu' } as const;
  expect(engineFailure({ engine, folder: 'out', command: 'init', stderr }).diagnostics).toMatchObject([
    { message: expect.stringContaining('hashicorp/helm 3.1.0'), fix: expect.stringContaining('init -upgrade') },
  ]);
});

describe("a relayed error keeps the engine's words", () => {
  const relayed = (stderr: string) => {
    const engine = { name: 'Terraform', path: 'terraform', command: 'terraform' } as const;
    return engineFailure({ engine, folder: 'out', command: 'apply', stderr }).diagnostics[0];
  };
  const pull = (host: string, reply: string) =>
    `Error: could not download chart: GET "https://${host}/v2/karpenter/karpenter/manifests/1.14.1": ${reply}`;
  const EXPIRED = 'response status code 403: denied: Your authorization token has expired.';

  it.each([
    [pull('public.ecr.aws', EXPIRED), 'engine-failed', 'helm registry logout public.ecr.aws'],
    [pull('public.ecr.aws', '400 Bad Request'), 'engine-failed', 'docker logout public.ecr.aws'],
    [pull('mirror.example', EXPIRED), 'engine-failed', 'helm registry login mirror.example'],
    [`Error: Error locating chart: ${EXPIRED}`, 'engine-failed', 'Log in to the registry again'],
    [pull('public.ecr.aws', 'not found'), 'engine-failed', 'Fix the cause'],
    ['Error: api error ExpiredToken: The security token is expired', 'aws-credentials', 'aws sso login'],
    ['Error: Kubernetes cluster unreachable: no route', 'cluster-unreachable', 'karpctl status'],
    ['Error: Backend configuration changed', 'backend-changed', '-migrate-state'],
    ['Error: Saved plan is stale', 'stale-plan', 'Make a new plan'],
    ['Error: Error acquiring the state lock\nLock Info:', 'state-locked', '-lock-timeout'],
  ])('%s', (stderr, code, fix) => {
    const { message, ...rest } = relayed(stderr);
    expect(rest).toMatchObject({ code, fix: expect.stringContaining(fix) });
    for (const line of stderr.split('\n')) expect(message).toContain(`    ${line}\n`);
  });
});
