// How the printed HCL is laid out. These marks are construct metadata, so a plain CDKTF synthesis ignores them.

import { Construct } from 'constructs';

const FILE = 'karpctl:file';
const COMMENT = 'karpctl:comment';

function marked(construct: Construct, type: string): string | undefined {
  return construct.node.metadata.find((entry) => entry.type === type)?.data as string | undefined;
}

/** A scope whose elements are printed to one file, such as `iam.tf`. */
export function fileScope(scope: Construct, name: string): Construct {
  const construct = new Construct(scope, name);
  construct.node.addMetadata(FILE, `${name}.tf`);
  return construct;
}

/** Puts a comment above an element's block. */
export function commented<T extends Construct>(text: string, element: T): T {
  element.node.addMetadata(COMMENT, text);
  return element;
}

export function commentOf(element: Construct): string | undefined {
  return marked(element, COMMENT);
}

export function fileOf(element: Construct): string {
  return element.node.scopes.map((scope) => marked(scope, FILE)).findLast((file) => file !== undefined) ?? 'main.tf';
}
