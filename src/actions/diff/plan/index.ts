// `diff --terraform-plan`.

import { dirname, resolve } from 'node:path';
import { joinImpacts } from '../../../analysis/impact/doubts.js';
import type { FleetImpact } from '../../../analysis/impact/types.js';
import { diagnostic, type Diagnostic } from '../../../base/diagnostics/diagnostic.js';
import { type Located } from '../../../base/diagnostics/origin.js';
import { displayPath } from '../../../base/files/read.js';
import type { ValueMap } from '../../../base/tree.js';
import { analyze } from '../../../compiler/compile.js';
import { DND_IT_COMPAT } from '../../../compiler/config/options.js';
import { codes } from '../../../formats/hcl/codes.js';
import { readPlan } from '../../../sources/plan/file.js';
import { holdingsOf, type Holding } from '../../../sources/plan/holdings.js';
import type { CompileRelease } from '../../../sources/plan/release.js';
import { byModuleCall } from '../../../sources/terraform/calls.js';
import { misuse } from '../../codes.js';
import { hasValues } from '../../compiling.js';
import { reportOrFail, type Host } from '../../host.js';
import type { DiffOptions } from '../../options.js';
import { comparePlanned } from './cluster.js';
import { idsOf } from './sides.js';

const compile: CompileRelease = async ({ value, locate }, isDndIt) => {
  const inline: Located<ValueMap> = {
    value: { karpenter: { karpenter_resources: value } },
    locate: (path) => locate(path.slice(2)),
  };
  const { compilation } = await analyze({ inline, checks: false, compat: isDndIt ? DND_IT_COMPAT : undefined });
  const { nodePools = [], nodeClasses = [], extras = [] } = compilation?.fleet ?? {};
  return compilation && [...nodePools, ...nodeClasses, ...extras];
};

function chartNotes({ resource, before, after }: Holding): Diagnostic[] {
  if (!resource.isChanged || before.folder === undefined || before.chart !== after.chart) return [];
  const note = diagnostic(codes.chartAssumed, {
    message: `A plan holds no chart, so both sides of ${resource.address} were rendered from ${displayPath(before.folder)} as it is now.`,
    fix: 'If its templates or its own values changed too, also run "karpctl diff --against GIT_REF".',
  });
  return [note];
}

export async function diffPlan(path: string, options: DiffOptions, host: Host): Promise<FleetImpact> {
  if ((options.old ?? options.new ?? options.against) !== undefined || hasValues(options))
    throw misuse(
      'A Terraform plan holds both sides, so --terraform-plan takes no path, revision or values.',
      'Leave them out.',
    );
  const plan = readPlan(path);
  const holdings = await holdingsOf(plan, { roots: [resolve(), resolve(dirname(path))], compile });
  const clusters = byModuleCall(
    holdings,
    ({ resource }) => resource.address,
    ({ before }) => [...idsOf(before.documents), ...(before.controller ? ['controller'] : [])],
  );
  const compared = clusters.map(({ call, own }) => {
    const isOthers = (address: string): boolean =>
      clusters.some((each) => each.call && each.call !== call && address.startsWith(`${each.call}.`));
    return {
      call,
      ...comparePlanned(
        own,
        plan.resources.filter(({ address }) => !isOthers(address)),
        options,
      ),
    };
  });
  reportOrFail(
    [...compared.flatMap(({ diagnostics }) => diagnostics), ...holdings.flatMap(chartNotes)],
    options.strict,
    host,
  );
  return joinImpacts(compared.map(({ call, impact }) => [call, impact]));
}
