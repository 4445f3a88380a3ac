import type { Report } from '../../../base/diagnostics/diagnostic.js';
import { locateUnder, type Locate, type Located, type Site } from '../../../base/diagnostics/origin.js';
import { startsWith, type Path } from '../../../base/diagnostics/path.js';
import { isNewerThanKnown } from '../../../karpenter/features.js';
import { checkValue } from '../../../karpenter/schema/index.js';
import type { EC2NodeClass } from '../../../karpenter/types.js';
import type { KarpenterVersion } from '../../../karpenter/version.js';
import { withPath } from '../../../base/tree.js';
import { FLAGS } from './arguments.js';
import { kubeletSchema } from './schema.js';
import type { Winner } from './setting.js';
import { withFlags } from './user-data.js';

const KUBELET = ['spec', 'kubelet'];
const USER_DATA = ['spec', 'userData'];

/** Merged user data is sensitive if any part of it is, and no offset in it fits the user's text any more. */
function userDataSite(nodeClass: Located<EC2NodeClass>, flags: readonly Winner[]): Site {
  const sites = [
    ...(nodeClass.value.spec.userData ? [nodeClass.locate(USER_DATA)] : []),
    ...flags.map(({ site }) => site),
  ];
  const site = sites.find(({ origin }) => origin?.sensitive) ?? sites[0];
  return { ...site, origin: site?.origin && { ...site.origin, within: undefined } };
}

/** A class with the fields that settings give it, which beat its own. */
export function tunedClass(
  nodeClass: Located<EC2NodeClass>,
  name: string,
  winners: readonly Winner[],
  version: KarpenterVersion,
  report: Report,
): Located<EC2NodeClass> {
  const flags = winners.filter(({ path }) => path[0] === FLAGS);
  const fields = winners
    .filter(({ path }) => path[0] !== FLAGS)
    .map((field) => ({ ...field, at: [...KUBELET, ...field.path] as Path }));
  let value = fields.reduce(
    (each, field) => withPath(each, field.at, field.value),
    withPath(nodeClass.value, ['metadata', 'name'], name),
  );
  if (flags.length > 0) value = withPath(value, USER_DATA, withFlags(nodeClass.value, flags, version.release, report));

  const locate: Locate = (path, part) => {
    if (flags.length > 0 && startsWith(path, USER_DATA)) return userDataSite(nodeClass, flags);
    const field = startsWith(path, KUBELET) && fields.find(({ at }) => startsWith(path, at) || startsWith(at, path));
    return field ? field.site : nodeClass.locate(path, part);
  };
  if (fields.length > 0) {
    checkValue(
      { value: value.spec.kubelet ?? {}, locate: locateUnder(locate, KUBELET) },
      kubeletSchema(version.minor),
      report,
      isNewerThanKnown(version.release),
    );
  }
  return { value, locate };
}
