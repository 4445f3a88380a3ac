import { impactDisagreements } from './impact.js';
import { replay } from './replay.js';
import { suite } from './suites/upgrade.suite.js';

// The upgrade guide of 1.12 says that nodes drift. The new controller gives them its new hash instead, and keeps them.
const ACROSS_1_12 = Object.fromEntries(suite.scenarios.map(({ name }) => [`${name}@1.11.0-1.14.4`, 'was kept']));

replay(suite, impactDisagreements, ACROSS_1_12);
