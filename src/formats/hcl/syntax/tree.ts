import { failure, type KarpctlError } from '../../../base/diagnostics/diagnostic.js';
import { originAt, type FileOrigin, type SourceFile } from '../../../base/diagnostics/origin.js';
import { codes } from '../codes.js';
import type { SyntaxNode } from './grammar.js';
import type { Masked } from './mask/index.js';

/** The text behind a syntax tree. The tree's offsets are `shift` too high where the text was wrapped for the grammar. */
export class TreeText {
  constructor(
    readonly file: SourceFile,
    readonly masked: Masked,
    readonly shift: number,
  ) {}

  origin(offset: number): FileOrigin {
    return originAt(this.file, Math.min(Math.max(0, offset - this.shift), this.file.text.length));
  }

  slice(start: number, end: number): string {
    return this.file.text.slice(Math.max(0, start - this.shift), end - this.shift);
  }

  of(node: SyntaxNode): string {
    return this.slice(node.start, node.end);
  }

  /** Whether a line end that ends an argument lies between two nodes. */
  breaksBetween(before: SyntaxNode, after: SyntaxNode): boolean {
    return this.masked.text.slice(before.end - this.shift, after.start - this.shift).includes('\n');
  }

  error(offset: number, message: string, fix?: string): KarpctlError {
    return failure(codes.hclSyntax, { origin: this.origin(offset), message, fix });
  }

  /** Refuses a line end between any two of these nodes, which the grammar lets pass. */
  requireOneLine(nodes: readonly SyntaxNode[]): void {
    nodes.forEach((node, index) => {
      const before = nodes[index - 1];
      if (!before || !this.breaksBetween(before, node)) return;
      const fix = 'Join it with the next line, or put the whole expression in parentheses.';
      throw this.error(before.end, 'The line ends before what it began is complete.', fix);
    });
  }
}

export function childrenOfType(node: SyntaxNode, type: string): SyntaxNode[] {
  return node.children.filter((child) => child.type === type);
}

/** A child that the grammar guarantees in a tree without errors. */
export function childOfType(node: SyntaxNode, type: string, index = 0): SyntaxNode {
  const child = childrenOfType(node, type)[index];
  if (!child) throw new Error(`The HCL grammar gave a ${node.type} without a ${type}`);
  return child;
}
