import type { Report } from '../../../base/diagnostics/diagnostic.js';
import type { Locate, Located } from '../../../base/diagnostics/origin.js';
import { startsWith, type Path } from '../../../base/diagnostics/path.js';
import { AMI_FAMILIES } from '../../../karpenter/ami.js';
import { equal, getKey, getPath, isMap, withPath, type ValueMap } from '../../../base/tree.js';
import { codes } from '../codes.js';
import type { EntryEdit } from './entries.js';

const CLASS_REF = { group: 'karpenter.k8s.aws', kind: 'EC2NodeClass' };

function isUsers({ locate }: Located<ValueMap>, path: Path): boolean {
  return locate(path).origin?.kind !== 'built-in';
}

function moved(locate: Locate, source: (path: Path) => Path | undefined): Locate {
  return (path, part) => locate(source(path) ?? path, part);
}

function readProviderRef(pool: Located<ValueMap>, report: Report): Located<ValueMap> {
  const { providerRef, ...rest } = pool.value;
  const name = getPath(providerRef, ['name']);
  if (typeof name !== 'string' || Object.keys(providerRef as ValueMap).length > 1) return pool;
  const current = getPath(rest, ['nodeClassRef', 'name']);
  const conflicts = current != null && current !== name && isUsers(pool, ['nodeClassRef', 'name']);
  report(codes.providerRef, {
    ...pool.locate(['providerRef'], 'key'),
    severity: conflicts ? 'error' : undefined,
    message: conflicts
      ? 'providerRef and nodeClassRef name different classes.'
      : "providerRef is from Karpenter's alpha API. It is read as nodeClassRef.",
    fix: `Write nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: ${name}} in its place.`,
  });
  return {
    value: { ...rest, nodeClassRef: { ...CLASS_REF, ...(isMap(rest.nodeClassRef) ? rest.nodeClassRef : {}), name } },
    locate: moved(pool.locate, (path) => (path[0] === 'nodeClassRef' ? ['providerRef', ...path.slice(1)] : undefined)),
  };
}

function completeClassRef(pool: Located<ValueMap>, report: Report): Located<ValueMap> {
  const ref = pool.value.nodeClassRef;
  if (!isMap(ref) || ref.name == null || (ref.group != null && ref.kind != null)) return pool;
  report(codes.shortClassRef, {
    ...pool.locate(['nodeClassRef'], 'key'),
    message: 'nodeClassRef needs a group and a kind beside its name. It is read as naming an EC2NodeClass.',
    fix: 'Add group: karpenter.k8s.aws and kind: EC2NodeClass.',
  });
  const nodeClassRef = { ...ref, group: ref.group ?? CLASS_REF.group, kind: ref.kind ?? CLASS_REF.kind };
  return { ...pool, value: { ...pool.value, nodeClassRef } };
}

function readLimitsResources(pool: Located<ValueMap>, report: Report): Located<ValueMap> {
  if (!isMap(pool.value.limits) || !isMap(pool.value.limits.resources)) return pool;
  const { resources: written, ...limits } = pool.value.limits;
  const resources = Object.fromEntries(Object.entries(written).filter(([, limit]) => limit !== null));
  const conflict = Object.keys(resources).find((key) => {
    const beside = getKey(limits, key);
    return beside != null && !equal(beside, resources[key]) && isUsers(pool, ['limits', key]);
  });
  report(codes.limitsResources, {
    ...pool.locate(['limits', 'resources'], 'key'),
    severity: conflict === undefined ? undefined : 'error',
    message:
      conflict === undefined
        ? "limits.resources is from Karpenter's alpha API. It is read as limits."
        : `limits.${conflict} and limits.resources.${conflict} differ.`,
    fix: 'Write its keys directly under limits, as in limits: {cpu: 100}.',
  });
  const isMoved = (path: Path): boolean => startsWith(path, ['limits']) && Object.hasOwn(resources, path[1] ?? '');
  return {
    value: { ...pool.value, limits: { ...limits, ...resources } },
    locate: moved(pool.locate, (path) => (isMoved(path) ? ['limits', 'resources', ...path.slice(1)] : undefined)),
  };
}

function dropEmptyTaintValues(pool: Located<ValueMap>, report: Report): Located<ValueMap> {
  let { value } = pool;
  for (const key of ['taints', 'startupTaints']) {
    const taints = value[key];
    for (const [index, taint] of Array.isArray(taints) ? taints.entries() : []) {
      if (!isMap(taint) || taint.value !== '') continue;
      report(codes.emptyTaintValue, {
        ...pool.locate([key, index, 'value']),
        message: "Karpenter's CRD refuses a taint's empty value. It is read as no value, which means the same.",
        fix: 'Remove the value.',
      });
      value = withPath(value, [key, index, 'value'], undefined);
    }
  }
  return value === pool.value ? pool : { ...pool, value };
}

function readAmiFamily(nodeClass: Located<ValueMap>, report: Report): Located<ValueMap> {
  const written = nodeClass.value.amiFamily;
  if (typeof written !== 'string') return nodeClass;
  const amiFamily = AMI_FAMILIES.find((family) => family.toLowerCase() === written.toLowerCase());
  if (amiFamily === undefined || amiFamily === written) return nodeClass;
  report(codes.amiFamilyCase, {
    ...nodeClass.locate(['amiFamily']),
    message: `amiFamily "${written}" is in the wrong letter case. It is read as ${amiFamily}.`,
    fix: `Write amiFamily: ${amiFamily}.`,
  });
  return { ...nodeClass, value: { ...nodeClass.value, amiFamily } };
}

const FORMS = {
  NodePool: [readProviderRef, completeClassRef, readLimitsResources, dropEmptyTaintValues],
  EC2NodeClass: [readAmiFamily],
};

/** Reads the older and looser spellings of an entry whose meaning is certain. The chart's `_forms.tpl` does the same. */
export const readEntryForms: EntryEdit = ({ kind, entry }, report) =>
  FORMS[kind.kind].reduce((each, read) => read(each, report), entry);
