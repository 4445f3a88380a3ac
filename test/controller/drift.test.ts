import { impactDisagreements } from './impact.js';
import { replay } from './replay.js';
import { suite } from './suites/drift.suite.js';

replay(suite, impactDisagreements, {
  // The new alias names a release that does not exist, and the controller drifts no node.
  'image-none': 'diff says all',
});
