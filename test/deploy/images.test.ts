import type { Image } from '@aws-sdk/client-ec2';
import { describe, expect, it } from 'vitest';
import { aliasParameters } from '../../src/deploy/selectors/alias.js';
import { chooseImages } from '../../src/deploy/selectors/images.js';
import { amiAlias } from '../../src/karpenter/ami.js';

describe('an alias', () => {
  it.each([
    ['al2023@latest', '/aws/service/eks/optimized-ami/1.32/amazon-linux-2023/arm64/standard/recommended/image_id'],
    [
      'al2023@v20250101',
      '/aws/service/eks/optimized-ami/1.32/amazon-linux-2023/x86_64/nvidia/amazon-eks-node-al2023-x86_64-nvidia-1.32-v20250101/image_id',
    ],
    [
      'al2@v20250101',
      '/aws/service/eks/optimized-ami/1.32/amazon-linux-2-arm64/amazon-eks-arm64-node-1.32-v20250101/image_id',
    ],
    ['bottlerocket@v1.40.0', '/aws/service/bottlerocket/aws-k8s-1.32-nvidia/x86_64/1.40.0/image_id'],
    [
      'windows2022@latest',
      '/aws/service/ami-windows-latest/Windows_Server-2022-English-Core-EKS_Optimized-1.32/image_id',
    ],
  ])('%s reads %s', (alias, name) => {
    expect(aliasParameters(amiAlias({ amiSelectorTerms: [{ alias }] })!, '1.32').map((each) => each.name)).toContain(
      name,
    );
  });
});

describe('of the images that match', () => {
  const image = (ImageId: string, month: number, more: Image = {}) => ({
    image: { ImageId, Architecture: 'x86_64' as const, CreationDate: `2025-0${month}-01T00:00:00.000Z`, ...more },
    suits: [],
  });
  const chosen = (...all: ReturnType<typeof image>[]) => chooseImages(all, new Date('2026-01-01')).map(({ id }) => id);

  it('each architecture gets the newest that is not deprecated, and the last by name of equals', () => {
    const deprecated = image('deprecated', 9, { DeprecationTime: '2025-12-01T00:00:00.000Z' });
    const others = [image('arm', 3, { Architecture: 'arm64' }), image('mac', 4, { Architecture: 'x86_64_mac' })];
    expect(chosen(image('old', 1), image('new', 2), deprecated, ...others)).toEqual(['arm', 'new']);
    expect(chosen(deprecated)).toEqual(['deprecated']);
    expect(chosen(image('a', 1, { Name: 'a' }), image('b', 1, { Name: 'b' }))).toEqual(['b']);
  });
});
