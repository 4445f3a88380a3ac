// The command line: its grammar, and what scripts read of its results.

import type { Command, Option } from 'commander';
import { keysOf, note, type Facts } from './facts.js';
import { programOf, type Subject } from './subject.js';

/** How an option is typed, without the name that the help gives its value. */
function usageOf(option: Option, flag: string) {
  const value = option.variadic ? 'VALUE...' : 'VALUE';
  if (option.required) return `${flag} ${value}`;
  return option.optional ? `${flag} [${value}]` : flag;
}

function optionFacts(option: Option) {
  const { long, short, argChoices = [], defaultValue } = option;
  return [
    ...(long ? [usageOf(option, long)] : []),
    ...(short ? [`${short} is ${long}`] : []),
    ...argChoices.map((choice) => `${long} takes ${choice}`),
    ...(defaultValue === undefined ? [] : [`${long} defaults to ${JSON.stringify(defaultValue)}`]),
  ];
}

function argumentFacts(command: Command) {
  return command.registeredArguments.flatMap(({ variadic, argChoices = [], defaultValue }, index) => {
    const name = `argument ${index + 1}`;
    return [
      name,
      ...(variadic ? [`${name} repeats`] : []),
      ...argChoices.map((choice) => `${name} takes ${choice}`),
      ...(defaultValue === undefined ? [] : [`${name} defaults to ${JSON.stringify(defaultValue)}`]),
    ];
  });
}

/** Each fact about a flag or an argument, with the commands that it holds for. */
export async function flags(subject: Subject) {
  const facts: Record<string, string[]> = {};
  const add = (command: Command, name: string) => {
    const mandatory = command.options.filter((option) => option.mandatory).map(({ long }) => long);
    const required = command.registeredArguments.filter((argument) => argument.required);
    // A new required flag or argument is the one addition that breaks a script.
    const needs = [`${required.length} of its arguments`, ...mandatory.sort()].join(' and ');
    for (const fact of [`needs ${needs}`, ...argumentFacts(command), ...command.options.flatMap(optionFacts)]) {
      note(facts, fact, name);
    }
    for (const child of command.commands) add(child, command.parent ? `${name} ${child.name()}` : child.name());
  };
  add(await programOf(subject), 'karpctl');
  return facts;
}

/** Command lines that need neither AWS nor a cluster, run from the folder of the examples. */
const RUNS = [
  '--version',
  '--help',
  'no-such-command',
  'validate --no-such-flag',
  'validate basic --format json',
  'validate layered --all-envs --strict',
  'validate manifests --format json',
  'validate manifests --format sarif',
  'validate manifests --format github',
  'validate nomad/pools.yaml --format json',
  'validate absent.yaml --format json',
  'validate basic --set nodePools.default.limits=null --set nodePools.default.wieght=1 --strict --format json',
  'values basic --format json',
  'values layered --release controller --env prod --format json',
  'values layered --env absent',
  'explain nodePools.default.limits.cpu layered --env prod --format json',
  'explain nodePools.default.limits layered --format json',
  'explain no.such.path basic',
  'render absent.yaml --stdout',
  'instances instance-settings --format json',
  'instances pools --pool gpu --format json',
  'instances nomad/pools.yaml --pool web --format json',
  'instances basic --pool absent',
  'diff change/before.yaml change/after.yaml --format json',
  'diff change/before.yaml change/after.yaml --detailed-exitcode --format markdown',
  'diff basic basic --detailed-exitcode',
  'diff placement topology --detailed-exitcode --format json',
  'diff basic absent.yaml --detailed-exitcode',
  'simulate --config topology --format json',
  'simulate --config topology --set nodePools.default.limits.cpu=1 --format json',
  'simulate absent.yaml --config basic',
  'init new --name demo',
  'init basic',
  'import documents/web.yaml --name demo --region eu-west-1 -o imported',
  'import documents/web.yaml --name demo --region eu-west-1 -o basic',
  'pool list nomad/pools.yaml',
  'pool add nomad/pools.yaml --cluster scaler --pool absent',
  'completion bash',
];

/** The exit status of each run, and the keys of its JSON. */
export async function results({ karpctl, examples }: Subject) {
  const facts: Facts = {};
  for (const line of RUNS) {
    const { exitCode, stdout } = await karpctl(examples, line.split(' '));
    const isJson = /--format (json|sarif)/.test(line) && stdout !== '';
    facts[line] = { exit: exitCode, ...(isJson ? keysOf(JSON.parse(stdout)) : {}) };
  }
  return facts;
}
