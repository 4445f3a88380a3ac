import type { Form } from './form.js';

/** Names the Terraform files that may hold Karpenter's objects. */
export const terraformForm: Form = ({ candidates }, { accounted }) => ({
  sources: [],
  accounted: [],
  unread: candidates
    .filter((file) => /\.(tf|tf\.json|tofu)$/i.test(file) && !accounted.has(file))
    .map((file) => ({
      file,
      reason: 'Its Terraform is not evaluated. Pipe in what "kubectl get nodepools,ec2nodeclasses -o yaml" prints.',
    })),
});
