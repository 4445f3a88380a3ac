import { Option, type Command } from 'commander';
import { instances, type Inventory } from '../../actions/instances/index.js';
import { instancesJson } from '../../actions/instances/json.js';
import { writeJson } from '../../base/json.js';
import { describeSources, sourcesOf } from '../../catalog/prices.js';
import { optionsOf } from '../compiling.js';
import { addSetOptions, inEachEnvironment, type SetFlags } from '../environments.js';
import { hostOf, type Io } from '../io.js';
import { addExamples, formatOption } from '../options.js';
import { formatInstances, formatNomadInstances, formatPools, formatRemovals, headline } from '../views/instances.js';

interface Flags extends SetFlags {
  readonly pool?: string;
  readonly all?: boolean;
  readonly sort: 'price' | 'name';
  readonly format: 'text' | 'json';
}

function printText({ catalog, prices, listings, isNomad }: Inventory, io: Io): void {
  const [listing, ...others] = listings;
  if (!listing || others.length > 0) {
    io.err.write(`Add --pool NAME for one pool's types${isNomad ? '' : ', or for why it has none'}.\n`);
    io.out.write(formatPools(listings));
  } else if (listing.instances.length === 0) {
    io.out.write(`${headline(listing, catalog)}\n\n${formatRemovals(listing.removals)}`);
  } else {
    const legend = isNomad
      ? 'MEM is 97.5% of RAM.'
      : `CPU, MEMORY, PODS and STORAGE are allocatable, and prices are ${prices.onDemand.source.currency} an hour.\n${describeSources(sourcesOf(prices))}`;
    io.err.write(`${headline(listing, catalog)} ${legend}\n`);
    io.out.write(
      isNomad ? formatNomadInstances(listing.instances) : formatInstances(listing.instances, catalog, prices),
    );
  }
}

async function action(config: string | undefined, flags: Flags, io: Io): Promise<void> {
  const showsRemovals = flags.format === 'text';
  const found = await instances({ ...optionsOf(config, flags), showsRemovals }, hostOf(io));
  if (flags.format === 'json') io.out.write(writeJson(instancesJson(found)));
  else printText(found, io);
  if (found.failed) io.exitCode = 1;
}

export function define(command: Command, io: Io): void {
  command
    .argument('[config]', "a config's file or folder, or a Nomad pool file (default: the current folder's)")
    .option('--pool <name>', 'the pool to list (default: the only pool, or a summary of all)')
    .addOption(new Option('--all', 'list every type as an AL2023 node; needs no config').conflicts('pool'))
    .addOption(
      new Option('--sort <order>', 'by on-demand price, or by family and size')
        .choices(['price', 'name'])
        .default('price'),
    )
    .addOption(formatOption('text', 'json'));
  addSetOptions(command);
  addExamples(command, 'karpctl instances --pool default', 'karpctl instances --all --format json');
  command.action((config: string | undefined, flags: Flags) =>
    inEachEnvironment(config, flags, io, (own, ownIo) => action(config, own, ownIo)),
  );
}
