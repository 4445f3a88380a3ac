import type { Rule } from '../rule.js';
import { clusterZones } from './cluster-zones.js';
import { excludedTypes } from './excluded-types.js';
import { hostLevel } from './host-level.js';
import { spreadLimit } from './spread-limit.js';

export const PLACEMENT_RULES: readonly Rule[] = [clusterZones, excludedTypes, spreadLimit, hostLevel];
