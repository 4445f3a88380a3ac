import { test } from 'vitest';
import { recordPlans } from './record-plans.js';
if (process.env.KARPCTL_RECORD_PLANS) test('records plans', { timeout: 3_000_000 }, recordPlans);
