// Writes out the release's public types, for library.ts to hold today's against.

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { format, resolveConfig } from 'prettier';
import ts from 'typescript';
import { FIXTURES, RELEASE_COMMIT } from './facts.js';

/** The text of a type, with no name in it but CDKTF's `IResolvable`. A type that holds itself ends in `unknown`. */
function spell(checker: ts.TypeChecker, type: ts.Type, within: ts.Type[] = []): string {
  const inner = (part: ts.Type) => spell(checker, part, [...within, type]);
  if (within.includes(type) || type.aliasSymbol?.name === 'Value') return 'unknown';
  if (type.symbol?.name === 'IResolvable') return 'IResolvable';
  if (type.isUnion()) return type.types.map(inner).join(' | ').replace('false | true', 'boolean');
  if (checker.isArrayType(type)) {
    const [item] = checker.getTypeArguments(type as ts.TypeReference);
    return `${type.symbol.name === 'ReadonlyArray' ? 'readonly ' : ''}(${inner(item)})[]`;
  }
  if (!(type.flags & ts.TypeFlags.StructuredType)) return checker.typeToString(type);
  const members = type.getProperties().map((property) => {
    const isOptional = property.flags & ts.SymbolFlags.Optional;
    const text = inner(checker.getTypeOfSymbol(property));
    return `'${property.name}'${isOptional ? `?: ${text.replace('undefined | ', '')}` : `: ${text}`}`;
  });
  const anyKey = type.getStringIndexType();
  return `{ ${[...members, ...(anyKey ? [`[key: string]: ${inner(anyKey)}`] : [])].join('; ')} }`;
}

export async function recordTypes(root: string) {
  const entries = ['index', 'cdktf'].map((name) => join(root, 'dist', 'types', `${name}.d.ts`));
  const program = ts.createProgram(entries, { strict: true, module: ts.ModuleKind.NodeNext, types: [] });
  const checker = program.getTypeChecker();
  const lines = [
    `// Recorded from commit ${RELEASE_COMMIT}. Do not edit: see test/release/record.ts.`,
    "import type { IResolvable } from 'cdktf';",
  ];
  for (const entry of entries) {
    for (const exported of checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(entry)!)!)) {
      const symbol = exported.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(exported) : exported;
      // library.ts uses the functions and classes, and so `Compilation` too.
      if (symbol.flags & ts.SymbolFlags.Value || exported.name === 'Compilation') continue;
      lines.push(`export type ${exported.name} = ${spell(checker, checker.getDeclaredTypeOfSymbol(symbol))};`);
    }
  }
  const filepath = join(FIXTURES, 'types.ts');
  writeFileSync(filepath, await format(lines.join('\n\n'), { ...(await resolveConfig(filepath)), filepath }));
}
