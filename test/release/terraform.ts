import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** Attributes that name a thing in AWS or in the cluster. Terraform replaces a resource when one changes. */
const NAMING =
  /^ {2}(name|name_prefix|namespace|path|service_account|target_id|cluster_name|policy_arn|role) += (.+)$/gm;

/** A block, as `terraform fmt` lays it out: its kind, labels and body. */
const BLOCK = /^(resource|variable|output) (.+?) \{(?:\}$|\n([^]*?)^\})/gm;

/** The keys of a `for_each` that is written out, each with the name in its value. */
function instancesOf(body: string) {
  const [, entries = ''] = /^ {2}for_each = (?:merge\(.*)?\{\n([^]*?)^ {2}\}/m.exec(body) ?? [];
  return [...entries.matchAll(/^ {4}"?([^\s"]+)"? += \{\n([^]*?)^ {4}\}/gm)].map(([, key, value]) => {
    const [, name] = /^ {6}name += (.+)$/m.exec(value) ?? [];
    return name ? `[${key}] name = ${name}` : `[${key}]`;
  });
}

/** The addresses in a folder of Terraform, each resource's with the names that it gives. */
export function terraformFacts(folder: string) {
  const resources: Record<string, string[]> = {};
  const variables: string[] = [];
  const requiredVariables: string[] = [];
  const outputs: string[] = [];
  const files = readdirSync(folder).filter((file) => file.endsWith('.tf'));
  const text = files.map((file) => readFileSync(join(folder, file), 'utf8')).join('\n');
  for (const [, kind, labels, body = ''] of text.matchAll(BLOCK)) {
    const address = labels.replaceAll('"', '').replace(' ', '.');
    if (kind === 'output') outputs.push(address);
    if (kind === 'variable') variables.push(address);
    if (kind === 'variable' && !/^ {2}default /m.test(body)) requiredVariables.push(address);
    if (kind !== 'resource') continue;
    const [, repetition = 'single'] = /^ {2}(count|for_each) /m.exec(body) ?? [];
    const names = [...body.matchAll(NAMING)].map(([, key, value]) => `${key} = ${value}`);
    resources[address] = [repetition, ...names, ...instancesOf(body)].map((fact) => fact.replaceAll('"', ''));
  }
  return { resources, variables, requiredVariables: requiredVariables.sort().join(' '), outputs };
}
