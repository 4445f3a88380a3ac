// The annotations in which the conversion webhooks keep what the other API version has no field for.

import type { Report } from '../../base/diagnostics/diagnostic.js';
import type { Path } from '../../base/diagnostics/path.js';
import { getPath } from '../../base/tree.js';
import { codes } from './codes.js';
import type { Document } from '../document.js';

function annotation(key: string): Path {
  return ['metadata', 'annotations', key];
}

export const KUBELET_ANNOTATION = annotation('compatibility.karpenter.sh/v1beta1-kubelet-conversion');
export const ALIAS_VERSION_ANNOTATION = annotation('compatibility.karpenter.k8s.aws/v1-alias-version');
const UBUNTU_ANNOTATION = annotation('compatibility.karpenter.k8s.aws/v1beta1-ubuntu');

/** A v1 document stays as it is written, even where a webhook left its conversion unfinished. */
export function reportCompatibility({ value, locate }: Document, report: Report): void {
  if (getPath(value, KUBELET_ANNOTATION) != null) {
    report(codes.compatibilityAnnotation, {
      ...locate(KUBELET_ANNOTATION, 'key'),
      message: "This annotation holds the pool's kubelet settings, and only Karpenter 1.0 reads it.",
      fix: "Before you run 1.1 or later, copy them to the kubelet field of the pool's class, then remove the annotation.",
    });
  }
  const ubuntu = getPath(value, UBUNTU_ANNOTATION);
  if (typeof ubuntu === 'string' && ubuntu.split(',').includes('incompatible')) {
    report(codes.compatibilityAnnotation, {
      ...locate(UBUNTU_ANNOTATION, 'key'),
      message:
        'This class was converted from amiFamily: Ubuntu and has a placeholder for its image, so it launches nothing.',
      fix: 'Select an Ubuntu image in amiSelectorTerms, then remove the annotation.',
    });
  }
}
