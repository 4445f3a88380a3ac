import { getPath } from '../../base/tree.js';
import { codes as ruleCodes } from '../../compiler/check/rules/feature-gates.js';
import { gateNeededBy, gatePath, gatesEntry, isOnIn } from '../../karpenter/gates.js';
import { objectId } from '../../karpenter/types.js';
import { siteOfField } from '../sites.js';
import type { Lack, Precondition } from './precondition.js';

/** Offline, nothing is known of a controller that the user installs. In the cluster, its Deployment tells. */
export const ownControllersGates: Precondition = {
  what: 'the feature gates of your controller',
  check({ target, live }) {
    const [controller] = target.releases.includes('controller') ? [] : (live?.controllers ?? []);
    const env = getPath(controller, ['spec', 'template', 'spec', 'containers', 0, 'env']);
    const variable = getPath(env, [gatesEntry(env), 'value']);
    if (!controller || typeof variable !== 'string') return [];
    const lacks = new Map<string, Lack>();
    for (const object of target.objects) {
      const need = gateNeededBy(object.value, target.version);
      if (!need || lacks.has(need.gate) || isOnIn(variable, need, target.version)) continue;
      lacks.set(need.gate, {
        code: ruleCodes.gateOff,
        blocks: false,
        ...siteOfField(target, object, need.path),
        object: objectId(object.value),
        message: `Your controller, ${controller.metadata.namespace}/${controller.metadata.name}, runs without the feature gate ${need.gate}, so ${need.otherwise}.`,
        fix: `Set ${gatePath(need).join('.')} to true in its values.`,
      });
    }
    return [...lacks.values()];
  },
};
