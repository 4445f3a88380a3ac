import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import {
  discoveryStatements,
  instanceProfileStatements,
  nodeLifecycleStatements,
} from '../../src/compiler/emit/terraform/iam/controller.js';
import { passRoleStatement } from '../../src/compiler/emit/terraform/iam/node-classes.js';
import { describeWith, SHARED } from './rig/index.js';

const read = (name: string) => readFileSync(join(SHARED, 'data', name), 'utf8');

/** Each action on each resource under its conditions, however the statements group or order them. */
function grants(statements) {
  const conditions = ({ Condition = {} }) =>
    Object.entries(Condition)
      .flatMap(([operator, keys]) =>
        Object.entries(keys).map(([key, values]) => [operator, key, [values].flat().sort()]),
      )
      .sort();
  return statements
    .flatMap((each) =>
      [each.Action]
        .flat()
        .flatMap((action) =>
          [each.Resource].flat().map((on) => JSON.stringify([each.Effect, action, on, conditions(each)])),
        ),
    )
    .sort();
}

describeWith(['shared'], "the controller's policy", () => {
  test('has the resources and conditions of the reference policy', () => {
    const template = parse(read('karpenter-1.14.1-cloudformation.yaml'), { logLevel: 'error' });
    const reference = Object.values<{ Type; Properties }>(template.Resources)
      .filter(({ Type }) => Type === 'AWS::IAM::ManagedPolicy')
      .flatMap(({ Properties }) => JSON.parse(Properties.PolicyDocument).Statement);
    const scope = {
      partition: '${AWS::Partition}',
      region: '${AWS::Region}',
      accountId: '${AWS::AccountId}',
      clusterName: '${ClusterName}',
    };
    const ours = [
      ...nodeLifecycleStatements(scope, 14),
      ...instanceProfileStatements(scope, 14),
      ...discoveryStatements(scope, 14, '${KarpenterInterruptionQueue.Arn}'),
      passRoleStatement(['${KarpenterNodeRole.Arn}']),
    ];
    expect(grants(ours)).toEqual(grants(reference));
  });
});
