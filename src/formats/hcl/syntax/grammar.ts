import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Language, Parser, type TreeCursor } from 'web-tree-sitter';

/** A node of the grammar's tree, copied out of WebAssembly memory. */
export interface SyntaxNode {
  readonly type: string;
  readonly start: number;
  readonly end: number;
  /** The parser made this token up, to get past an error. */
  readonly missing: boolean;
  readonly children: SyntaxNode[];
}

/** Gives nothing where recovering from errors takes too long. */
export type Grammar = (text: string) => SyntaxNode | undefined;

const MAX_RECOVERY_MICROSECONDS = 1_000_000;

/** The build copies the WebAssembly files beside the bundle. The sources find them in their packages. */
function wasmPath(specifier: string): string {
  const bundled = fileURLToPath(new URL(basename(specifier), import.meta.url));
  return existsSync(bundled) ? bundled : createRequire(import.meta.url).resolve(specifier);
}

/** Without recursion, since a long chain of operators makes a very deep tree. */
function copyTree(cursor: TreeCursor): SyntaxNode {
  const current = (): SyntaxNode => {
    const { nodeType: type, startIndex: start, endIndex: end } = cursor;
    return { type, start, end, missing: start === end && cursor.nodeIsMissing, children: [] };
  };
  const root = current();
  const parents: SyntaxNode[] = [];
  for (let node = root; ;) {
    if (node.type !== 'template_literal' && cursor.gotoFirstChild()) parents.push(node);
    else {
      while (!cursor.gotoNextSibling()) {
        if (!cursor.gotoParent()) return root;
        parents.pop();
      }
    }
    node = current();
    parents.at(-1)?.children.push(node);
  }
}

async function load(): Promise<Grammar> {
  await Parser.init({ locateFile: () => wasmPath('web-tree-sitter/web-tree-sitter.wasm') });
  const parser = new Parser();
  parser.setLanguage(await Language.load(wasmPath('@tree-sitter-grammars/tree-sitter-hcl/tree-sitter-hcl.wasm')));
  return (text) => {
    const start = process.cpuUsage();
    parser.reset();
    const tree = parser.parse(text, null, {
      progressCallback: ({ hasError }) => hasError && process.cpuUsage(start).user > MAX_RECOVERY_MICROSECONDS,
    });
    if (!tree) return undefined;
    const cursor = tree.walk();
    try {
      return copyTree(cursor);
    } finally {
      cursor.delete();
      tree.delete();
    }
  };
}

let grammar: Promise<Grammar> | undefined;

export function loadGrammar(): Promise<Grammar> {
  return (grammar ??= load());
}
