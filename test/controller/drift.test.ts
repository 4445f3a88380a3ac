import { impactDisagreements } from './impact.js';
import { replay } from './replay.js';
import { suite } from './suites/drift.suite.js';

replay(suite, impactDisagreements);
