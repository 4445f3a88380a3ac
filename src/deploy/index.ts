// The steps of a deployment, in the order that `apply` takes them. This loads the AWS and Kubernetes clients.

export { contact, tryContact, withSession } from './session.js';
export { propose } from './plan/propose.js';
export { hasWork, review } from './review/review.js';
export { unmetGuards } from './review/guards.js';
export { savePlan } from './plan/saved.js';
export { checkReleasesUnchanged, checkSameEffect, execute } from './apply/execute.js';
export { planTeardown, tearDown } from './teardown/destroy.js';
