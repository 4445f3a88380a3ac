import { inlineJson } from '../../base/json.js';
import { getPath, isMap } from '../../base/tree.js';
import { isOmitted } from '../fields.js';
import { codes } from './codes.js';
import { derived, edited, type Document } from '../document.js';
import { ALIAS_VERSION_ANNOTATION } from './annotations.js';
import type { Conversion } from './conversion.js';
import { completeImage } from './image.js';

const FAMILY = ['spec', 'amiFamily'];
const TERMS = ['spec', 'amiSelectorTerms'];
const UNREGISTERED_TAINT = 'karpenter.sh/unregistered';

/** The disk that Ubuntu had by default. AL2's default has another device name. */
const UBUNTU_DISK = {
  deviceName: '/dev/sda1',
  rootVolume: true,
  ebs: { encrypted: true, volumeType: 'gp3', volumeSize: '20Gi' },
};

function convertUbuntu(nodeClass: Document, { changes, report }: Conversion): Document {
  const { value, locate } = nodeClass;
  if (getPath(value, FAMILY) !== 'Ubuntu') return nodeClass;
  if (isOmitted('amiSelectorTerms', getPath(value, TERMS))) {
    report(codes.notConvertible, {
      ...locate(FAMILY),
      message: 'Karpenter 1 has no Ubuntu family, and cannot find Ubuntu images by itself.',
      fix: 'Add amiSelectorTerms that select the image that your nodes run, such as [{id: ami-0123456789abcdef0}].',
    });
    return edited(nodeClass, FAMILY, undefined);
  }
  report(codes.behaviourChanges, {
    ...locate(FAMILY),
    message: 'Karpenter 1 has no Ubuntu family. The class keeps its images, and starts them with the user data of AL2.',
    fix: 'Check that the images have /etc/eks/bootstrap.sh, which that user data runs.',
  });
  changes.push('Ubuntu becomes AL2');
  const converted = edited(nodeClass, FAMILY, 'AL2');
  const disks = ['spec', 'blockDeviceMappings'];
  if (getPath(value, disks) != null) return converted;
  changes.push("Ubuntu's default disk is written out");
  return derived(converted, disks, [UBUNTU_DISK], FAMILY);
}

function convertImage(nodeClass: Document, { purpose, changes, report }: Conversion): Document {
  const [family, version] = [FAMILY, ALIAS_VERSION_ANNOTATION].map((path) => getPath(nodeClass.value, path));
  const betaImage = {
    family: typeof family === 'string' ? family : undefined,
    version: typeof version === 'string' ? version : 'latest',
  };
  const marked = { ...edited(nodeClass, ALIAS_VERSION_ANNOTATION, undefined), betaImage };
  if (family == null && purpose === 'resources') return marked;
  const completed = completeImage(marked, ['spec'], betaImage, report);
  if (family != null && getPath(completed.value, FAMILY) === undefined) {
    changes.push(`amiFamily becomes the alias ${inlineJson(getPath(completed.value, [...TERMS, 0, 'alias']))}`);
  }
  return completed;
}

function checkCustomTaint(nodeClass: Document, { report }: Conversion): Document {
  const userData = getPath(nodeClass.value, ['spec', 'userData']);
  const hasTaint = typeof userData === 'string' && userData.includes(UNREGISTERED_TAINT);
  if (getPath(nodeClass.value, FAMILY) === 'Custom' && !hasTaint) {
    report(codes.behaviourChanges, {
      ...nodeClass.locate(FAMILY),
      message: `In v1, a node must start with the taint ${UNREGISTERED_TAINT}:NoExecute, and Karpenter does not add it for Custom.`,
      fix: "Unless the image does so, add it to the kubelet's --register-with-taints in userData.",
    });
  }
  return nodeClass;
}

/** Inside `metadataOptions`, v1beta1's default was always 2. Without them it was 2, and then 1 in Karpenter 1.0. */
function keepHopLimit(nodeClass: Document, { changes, report }: Conversion): Document {
  const path = ['spec', 'metadataOptions'];
  const options = getPath(nodeClass.value, path);
  if (options == null) {
    report(codes.behaviourChanges, {
      ...nodeClass.locate(['spec'], 'key'),
      message:
        'The metadata hop limit now defaults to 1, and a class made before Karpenter 1.0 has 2. ' +
        'Lowering it replaces every node, and cuts pods off from the instance metadata service.',
      fix: 'Add metadataOptions: {httpPutResponseHopLimit: N} to the document, with the number that "kubectl get ec2nodeclass -o yaml" shows.',
    });
  }
  if (!isMap(options) || options.httpPutResponseHopLimit != null) return nodeClass;
  changes.push("v1beta1's default hop limit of 2 is written out");
  return edited(nodeClass, [...path, 'httpPutResponseHopLimit'], 2);
}

export function convertClass(nodeClass: Document, conversion: Conversion): Document {
  const steps = [checkCustomTaint, convertUbuntu, convertImage, keepHopLimit];
  return steps.reduce((each, step) => step(each, conversion), nodeClass);
}
