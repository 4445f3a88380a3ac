import { createHash } from 'node:crypto';
import { ACCOUNT, awsError, ec2Reply, jsonReply } from '../../aws/wire.js';
import { OWN_IMAGES, OWN_PARAMETERS, RELEASES, type Image } from '../world.js';
import { filtered, tagSet, type Handlers } from './filters.js';

const PUBLIC_PARAMETERS = [
  {
    releases: RELEASES.eks,
    pattern: /^\/aws\/service\/(eks\/optimized-ami\/.+)\/(?:recommended|[^/]+-(v\d+))\/image_id$/,
  },
  { releases: RELEASES.bottlerocket, pattern: /^\/aws\/service\/(bottlerocket\/.+)\/(?:latest|([\d.]+))\/image_id$/ },
  { releases: ['1'], pattern: /^\/aws\/service\/(ami-windows-latest\/.+)\/image_id$/ },
];

/** The image of one of AWS's own parameters: one for each family, variant, architecture and release. */
function publicImage(parameter: string): Image | undefined {
  for (const { releases, pattern } of PUBLIC_PARAMETERS) {
    const [, line, release = releases.at(-1)!] = pattern.exec(parameter) ?? [];
    if (!line || !releases.includes(release)) continue;
    // EKS publishes no AL2 images from Kubernetes 1.33 on.
    if (Number(/\/1\.(\d+)\/amazon-linux-2(-|$)/.exec(line)?.[1]) >= 33) return undefined;
    const name = `${line}/${release}`;
    return {
      id: `ami-${createHash('sha256').update(name).digest('hex').slice(0, 17)}`,
      name,
      arch: line.includes('arm64') ? 'arm64' : 'x86_64',
      created: `2025-0${releases.indexOf(release) + 1}-15`,
      owner: 'amazon',
    };
  }
  return undefined;
}

const midnight = (day: string | undefined) => day && `${day}T00:00:00.000Z`;

/** SSM's image parameters, and the images. A public image is listed once its parameter has been read. */
export function images(): Handlers {
  const known = new Map(OWN_IMAGES.map((image) => [image.id, image]));
  return {
    GetParameter({ Name }, call) {
      const image = publicImage(Name) ?? known.get(OWN_PARAMETERS[Name]);
      if (!image) return awsError(call, 'ParameterNotFound');
      known.set(image.id, image);
      return jsonReply({ Parameter: { Name, Type: 'String', Value: image.id } });
    },

    DescribeImages(input, call) {
      const owners: string[] | undefined = input.Owner?.map((owner: string) => (owner === 'self' ? ACCOUNT : owner));
      const imagesSet = filtered(known.values(), input, ({ id, name }) => ({
        'image-id': id,
        name,
        state: 'available',
      }))
        .filter(({ id, owner = ACCOUNT }) => (owners?.includes(owner) ?? true) && (input.ImageId?.includes(id) ?? true))
        .map((image) => ({
          imageId: image.id,
          name: image.name,
          architecture: image.arch,
          imageState: 'available',
          creationDate: midnight(image.created),
          deprecationTime: midnight(image.deprecated),
          rootDeviceName: '/dev/xvda',
          tagSet: tagSet(image.tags),
        }));
      return ec2Reply(call, { imagesSet });
    },
  };
}
