// Builds the controller of the end-to-end tests ahead of them, since that takes minutes on a new machine.

import { installPrograms } from '../install.js';
import { CONTROLLER_VERSIONS, installController } from './releases.js';

const problem = Object.values(await installPrograms()).find(Boolean);
if (problem) throw new Error(problem);
await installController(CONTROLLER_VERSIONS[0]);
