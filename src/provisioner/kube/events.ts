import { createHash } from 'node:crypto';
import { PROVISIONER_NAME } from '../../compiler/config/provisioner-settings.js';
import { hasStatus, type KubeClient } from '../../clients/kube/client.js';
import { EVENTS, type Name } from '../../clients/kube/resources.js';
import { objectId } from '../../karpenter/types.js';
import { errorText, type Log } from '../../base/log.js';

/** The Events of objects that have no namespace go here. */
const NAMESPACE = 'default';
const MOST_REMEMBERED = 10_000;
const ALREADY_EXISTS = 409;

const TYPES = {
  PlacementGroupCreated: 'Normal',
  PlacementGroupRetained: 'Normal',
  PlacementGroupDeleted: 'Normal',
  PlacementGroupConflict: 'Warning',
  PlacementGroupFailed: 'Warning',
  Drifted: 'Warning',
  Missing: 'Warning',
  Healed: 'Normal',
  HealWithheld: 'Warning',
  HealFailed: 'Warning',
} as const;

export type Reason = keyof typeof TYPES;

export interface Subject {
  readonly apiVersion: string;
  readonly kind: string;
  readonly metadata: { readonly name: string; readonly uid?: string; readonly generation?: number };
}

/** Logs something and records it as an Event, once for a generation of its subject. It never throws. */
export type RecordEvent = (subject: Subject, reason: Reason, message: string) => Promise<void>;

type KubeEvent = { metadata: Name; [field: string]: unknown };

function event({ apiVersion, kind, metadata }: Subject, reason: Reason, message: string, hash: string): KubeEvent {
  const now = new Date().toISOString();
  return {
    metadata: { name: `${metadata.name.slice(0, 200).replace(/[.-]+$/, '')}.${hash}`, namespace: NAMESPACE },
    involvedObject: { apiVersion, kind, name: metadata.name, uid: metadata.uid },
    type: TYPES[reason],
    reason,
    message,
    source: { component: PROVISIONER_NAME },
    firstTimestamp: now,
    lastTimestamp: now,
    count: 1,
  };
}

/** An Event's name is a hash of what it says, so a second copy or a restart adds no twin. */
export function eventRecorder(api: KubeClient, log: Log): RecordEvent {
  const recorded = new Set<string>();
  return async (subject, reason, message) => {
    const object = objectId(subject);
    const content = JSON.stringify([object, subject.metadata.uid, subject.metadata.generation, reason, message]);
    const hash = createHash('sha256').update(content).digest('hex').slice(0, 16);
    if (recorded.has(hash)) return;
    log(TYPES[reason] === 'Normal' ? 'info' : 'warn', message, { object, reason });
    try {
      await api.create(EVENTS, event(subject, reason, message, hash));
    } catch (error) {
      if (!hasStatus(error, ALREADY_EXISTS)) {
        return log('warn', 'An Event could not be recorded.', { object, reason, error: errorText(error) });
      }
    }
    if (recorded.size >= MOST_REMEMBERED) recorded.clear();
    recorded.add(hash);
  };
}
