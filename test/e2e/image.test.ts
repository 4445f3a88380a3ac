import { chmodSync, readdirSync, readFileSync } from 'node:fs';
import { request as httpRequest } from 'node:http';
import { delimiter, join } from 'node:path';
import { execa } from 'execa';
import { beforeAll, expect, test } from 'vitest';
import { appendFolder, nodeBaseImage, npmImage, offlineContext, pullImage, whyNoBuildah } from './rig/image.js';
import { describeWith, listen, pathWith, ROOT, sandbox, startRegistry, tempFolder } from './rig/index.js';
import type { Json, Sandbox } from './rig/index.js';

let host: string;
let base: string;

async function craneJson(box: Sandbox, ...args: string[]) {
  return JSON.parse((await box.run('crane', args)).stdout);
}

async function succeed(box: Sandbox, args: string[]) {
  const result = await box.karpctl(args);
  expect(result.exitCode, result.stderr).toBe(0);
  return result.stdout.trim();
}

describeWith(['registry', 'bwrap'], 'the image', () => {
  beforeAll(async () => {
    ({ host } = await startRegistry());
    const box = sandbox({ 'root/hello': 'A base that is never run.' });
    await appendFolder(box, box.path('root'), undefined, `${host}/tiny:plain`);
    const variants = [];
    for (const architecture of ['s390x', 'arm64', 'amd64']) {
      const name = `${host}/tiny:${architecture}`;
      const flags = ['--set-platform', `linux/${architecture}`, '--entrypoint', '/nodejs/bin/node', '--cmd', 'x.js'];
      await box.run('crane', ['mutate', ...flags, `${host}/tiny:plain`, '-t', name]);
      variants.push('-m', name);
    }
    base = `${host}/tiny:all`;
    await box.run('crane', ['index', 'append', ...variants, '-t', base]);
  });

  test('build and push give one digest, in any folder and time zone, for amd64 and arm64', async () => {
    const config = `name: demo\nprovisioner: {repository: ${host}/same, baseImage: "${base}"}\n`;
    const [box, other] = [sandbox({ 'karpctl.yaml': config }), sandbox()];
    other.env.TZ = 'Asia/Tokyo';
    const digest = await succeed(other, ['image', 'build', '--base-image', base, '-o', 'a b']);
    expect(await succeed(other, ['image', 'build', '--base-image', base, '-o', 'a b'])).toBe(digest);
    expect(await succeed(box, ['image', 'build'])).toBe(digest);
    expect((await box.run('crane', ['catalog', host])).stdout).not.toContain('same');

    const name = await succeed(box, ['image', 'push']);
    expect(name).toBe(`${host}/same@${digest}`);
    await box.run('crane', ['validate', '--remote', name]);
    await other.run('crane', ['push', 'a b', `${host}/layout:1`]);
    expect((await box.run('crane', ['digest', `${host}/layout:1`])).stdout.trim()).toBe(digest);

    const { manifests } = await craneJson(box, 'manifest', name);
    expect(manifests.map(({ platform }: Json) => platform.architecture)).toEqual(['amd64', 'arm64']);
    const { layers } = await craneJson(box, 'manifest', '--platform', 'linux/arm64', name);
    expect(layers).toHaveLength(2);
    expect(layers[1].size).toBeLessThan(15e6);
    const { config: run } = await craneJson(box, 'config', '--platform', 'linux/arm64', name);
    expect([run.User, run.Entrypoint[0], run.Cmd]).toEqual(['65532:65532', '/nodejs/bin/node', undefined]);
  });

  test("push logs in through Docker's credential helpers", async () => {
    const expected = `Basic ${Buffer.from('AWS:letmein').toString('base64')}`;
    const guard = await listen((request, response) => {
      const { method, headers, url } = request;
      if (headers.authorization !== expected)
        return void response.writeHead(401, { 'www-authenticate': 'Basic realm="test"' }).end();
      const forward = httpRequest(`http://${host}${url}`, { method, headers }, (answer) =>
        answer.pipe(response.writeHead(answer.statusCode!, answer.headers)),
      );
      request.pipe(forward);
    });
    const guarded = new URL(guard.url).host;
    const box = sandbox({ 'bin/docker-credential-test': `#!/bin/sh\necho '{"Username":"AWS","Secret":"letmein"}'\n` });
    const args = ['image', 'push', '--base-image', base, '--repository', `${guarded}/private`, '--tag', 'v1'];
    const refused = await box.karpctl(args);
    expect(refused).toMatchObject({ exitCode: 1, stderr: expect.stringContaining(`crane auth login ${guarded}`) });

    chmodSync(box.path('bin/docker-credential-test'), 0o755);
    box.write({ 'docker/config.json': JSON.stringify({ credHelpers: { [guarded]: 'test' } }) });
    Object.assign(box.env, { DOCKER_CONFIG: box.path('docker'), PATH: box.path('bin') + delimiter + box.env.PATH });
    const name = await succeed(box, args);
    expect(name).toContain((await box.run('crane', ['digest', `${host}/private:v1`])).stdout.trim());
    await guard.close();
  });

  test('a failure gets one message, and leaves no folder and every file', async () => {
    const box = sandbox({ 'mine/index.json': '{}' });
    const fails = async (args: string[], message: string, env = {}) => {
      const result = await box.karpctl(['image', ...args], { env });
      expect(result).toMatchObject({ exitCode: 1, stdout: '', stderr: expect.stringContaining(message) });
    };
    await fails(['build', '--base-image', `${host}/tiny:absent`], "Check the image's name and tag");
    await fails(['build', '--base-image', `${host}/tiny:s390x`], 'no variant for linux/amd64 or linux/arm64');
    await fails(['build', '--base-image', base], 'crane-missing', { PATH: pathWith() });
    await fails(['build', '--base-image', base, '-o', 'mine'], 'did not write');
    await fails(['push', '--base-image', base], '--repository');
    expect(readdirSync(box.folder, { recursive: true })).toEqual(['mine', join('mine', 'index.json')]);
  });

  test('the Dockerfile builds the same program with buildah, and its image starts', async ({ skip }) => {
    const obstacle = await whyNoBuildah();
    if (obstacle && process.env.CI) throw new Error(obstacle);
    if (obstacle) skip(obstacle);
    const box = sandbox();
    box.env.DOCKER_CONFIG = undefined;
    const npmSetting = async (key: string) => (await execa('npm', ['config', 'get', key])).stdout;
    const node = await nodeBaseImage(box, host);
    const builder = await npmImage(box, node, `${host}/node:npm`);

    const store = ['--storage-driver', 'vfs', '--root', tempFolder(), '--runroot', tempFolder()];
    const buildah = (...args: string[]) =>
      box.run('buildah', [...store, args[0]!, '--tls-verify=false', ...args.slice(1)]);
    const images = ['--build-arg', `BASE_IMAGE=${node}`, '--build-arg', `BUILD_IMAGE=${builder}`];
    const cache = ['--volume', `${await npmSetting('cache')}:/npm-cache:ro`];
    await buildah(
      'bud',
      '--isolation',
      'chroot',
      ...images,
      ...cache,
      '-t',
      'built',
      offlineContext(await npmSetting('registry')),
    );
    await buildah('push', 'built', `docker://${host}/built:1`);

    const built = await pullImage(box, `${host}/built:1`);
    const program = (root: string, folder: string) => readFileSync(join(root, folder, 'provisioner.mjs'));
    expect(program(built.root, 'app').equals(program(ROOT, 'dist'))).toBe(true);
    const ours = await succeed(box, ['image', 'push', '--base-image', node, '--repository', `${host}/ours`]);
    const { User, Entrypoint } = (
      await craneJson(box, 'config', '--platform', `linux/${process.arch === 'x64' ? 'amd64' : process.arch}`, ours)
    ).config;
    expect(built.config).toMatchObject({ User, Entrypoint });
    expect(await built.run(['--help'])).toMatchObject({ exitCode: 0, stdout: expect.stringContaining('--cluster') });
  });
});
