import { expect, onTestFinished, test, vi } from 'vitest';
import { project } from './support/cli.js';

test('importing and using the library leaves Error.captureStackTrace alone', async () => {
  const original = Object.getOwnPropertyDescriptor(Error, 'captureStackTrace')!;
  const watched = { configurable: true, enumerable: false, get: () => original.value, set: vi.fn() };
  Object.defineProperty(Error, 'captureStackTrace', watched);
  onTestFinished(() => void Object.defineProperty(Error, 'captureStackTrace', original));

  const { compile } = await import('../src/index.js');
  const compilation = await compile({ config: project({ 'karpctl.yaml': 'name: demo\nregion: eu-west-1\n' }) });

  expect((await compilation.files()).map(({ path }) => path)).toContain('terraform/versions.tf');
  expect(watched.set).not.toHaveBeenCalled();
  expect(Object.getOwnPropertyDescriptor(Error, 'captureStackTrace')).toEqual(watched);
});
