import type { Report } from '../base/diagnostics/diagnostic.js';
import type { Located } from '../base/diagnostics/origin.js';
import { isFolder } from '../base/files/read.js';
import { getPath, type ValueMap } from '../base/tree.js';
import { makesPods } from '../karpenter/pods/workload.js';
import { codes } from './codes.js';
import { filesIn, readManifests } from './manifests.js';
import { isSnapshot } from './signs.js';
import { glance, ignore, WORKLOAD } from './tree.js';

const POD_SPECS = [['spec', 'jobTemplate', 'spec', 'template', 'spec'], ['spec', 'template', 'spec'], ['spec']];

/** A workload that names no container is a patch for another. */
function isPatch({ value }: Located<ValueMap>): boolean {
  return makesPods(value) && POD_SPECS.every((path) => getPath(value, [...path, 'containers']) === undefined);
}

/** The documents of files and folders. In a folder, patches and snapshots are left out, and so is a broken file with no workload. */
export function readWorkloadFiles(paths: readonly string[], report: Report): Located<ValueMap>[] {
  return paths.flatMap((path) => {
    if (!isFolder(path)) return readManifests([path], report);
    const documents = filesIn(path, report).flatMap((file) => {
      const text = glance(file) ?? 'kind: Pod';
      return isSnapshot(text) ? [] : readManifests([file], WORKLOAD.test(text) ? report : ignore);
    });
    for (const { value, locate } of documents.filter(isPatch)) {
      report(codes.patchSkipped, {
        ...locate(['kind']),
        message: `This ${value.kind as string} has no containers, so it is taken for a patch and left out.`,
        fix: 'To apply it, pipe in what "kustomize build" prints.',
      });
    }
    return documents.filter((each) => !isPatch(each));
  });
}
