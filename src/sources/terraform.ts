import { dirname } from 'node:path';
import type { Form } from './form.js';
import { holdsObjects, PIPE_IN } from './signs.js';
import { glance } from './tree.js';

const CONFIG = /^\s*karpenter\s*=|karpenter-resources/im;

/** Takes a folder with DND-IT's module or chart for a config, and names the other files that may hold objects. */
export const terraformForm: Form = ({ candidates, isFile }, { accounted }) => {
  const files = candidates.filter((file) => /\.(tf|tf\.json|tofu)$/i.test(file) && !accounted.has(file));
  const configs = files.filter((file) => CONFIG.test(glance(file) ?? ''));
  const reason = `Its Terraform is not evaluated. Pipe "kubectl get nodepools,ec2nodeclasses -o yaml" ${PIPE_IN}.`;
  const paths = new Set(configs.map((file) => (isFile ? file : dirname(file))));
  return {
    sources: [...paths].map((path) => ({ path, documents: [], config: {} })),
    accounted: configs,
    unread: files
      .filter((file) => !configs.includes(file))
      .map((file) => ({ file, reason, onlyIfChanged: !holdsObjects(glance(file) ?? '') })),
  };
};
