// A program written against the release's types. It never runs: `npm run typecheck` fails where it no longer compiles.

import type { TerraformStack } from 'cdktf';
import * as cdktf from '../../src/cdktf.js';
import * as karpctl from '../../src/index.js';
import type * as Release from '../fixtures/release/types.js';

type KeyOf<T> = T extends unknown ? keyof T : never;
type At<T, Key> = T extends unknown ? T[Key & keyof T] : never;

/** The keys of `Old`, at any depth, that `New` lacks. Assignment alone would miss the optional ones. */
type LostKeys<Old, New> = Old extends readonly (infer Item)[]
  ? LostKeys<Item, At<Extract<New, readonly unknown[]>, number>>
  : Old extends object
    ? { [Key in keyof Old]-?: Key extends KeyOf<New> ? LostKeys<Old[Key], At<New, Key>> : Key }[keyof Old]
    : never;

/** What programs pass in: all that was taken is still taken. */
type Input<Old extends New, New> = LostKeys<Old, New>;

/** What programs get back: all that was there is still there. */
type Output<Old, New extends Old> = LostKeys<Old, New>;

type None<Keys extends never> = Keys;

export type Kept = [
  None<Input<Release.Options, karpctl.Options>>,
  None<Input<Release.KarpenterProps, cdktf.KarpenterProps>>,
  None<Input<Release.NodeClassProps, cdktf.NodeClassProps>>,
  None<Input<Release.ProvisionerProps, cdktf.ProvisionerProps>>,
  None<Input<Release.ReleaseProps, cdktf.ReleaseProps>>,
  None<Output<Release.Diagnostic, karpctl.Diagnostic>>,
  None<Output<Release.OutputFile, karpctl.OutputFile>>,
  None<Output<Release.KubeObject, karpctl.KubeObject>>,
  None<Output<Release.NodePool, karpctl.NodePool>>,
  None<Output<Release.EC2NodeClass, karpctl.EC2NodeClass>>,
];

export async function usesTheLibrary(options: Required<Release.Options>): Promise<unknown[]> {
  const { manifests, schemaOnly, ...rest } = options;
  const found: Release.Diagnostic[][] = [await karpctl.validate(), await karpctl.validate(options)];
  const compilation: karpctl.Compilation = await karpctl.compile(rest);
  const objects: readonly Release.KubeObject[] = (await karpctl.compile()).objects;
  const files: (readonly Release.OutputFile[])[] = [await compilation.files(), await compilation.files('out')];
  const error = new karpctl.CompileError(found.flat());
  const reported: (readonly Release.Diagnostic[])[] = [compilation.diagnostics, error.diagnostics];
  return [objects, files, reported, error satisfies Error];
}

export function usesTheConstruct(stack: TerraformStack, props: Release.KarpenterProps): (string | undefined)[] {
  const karpenter = new cdktf.Karpenter(stack, 'karpenter', { ...props, resources: cdktf.localChart('chart') });
  const { cluster, nodeRole, controllerRole, provisionerRole, queue, releases } = karpenter;
  const { crds, controller, resources, workloads, provisioner } = releases;
  return [
    ...[cluster.clusterName, cluster.partition, cluster.dnsSuffix, cluster.region, cluster.accountId, cluster.eks.arn],
    ...[nodeRole, controllerRole, provisionerRole, queue].flatMap((part) => [part?.name, part?.arn]),
    ...[crds, controller, resources, workloads, provisioner].map((release) => release?.name),
  ];
}
