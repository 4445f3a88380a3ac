import { codes as baseCodes } from '../../base/codes.js';
import { failure, type KarpctlError } from '../../base/diagnostics/diagnostic.js';
import type { Locate, Located } from '../../base/diagnostics/origin.js';
import type { Path } from '../../base/diagnostics/path.js';
import { didYouMean, listed } from '../../base/diagnostics/wording.js';
import { describeValue, getKey, getPath, isMap, setKey, type Value, type ValueMap } from '../../base/tree.js';
import { codes } from './codes.js';
import { keysAsTyped } from './vars.js';

/** An environment's lists of layers go after the config's. Any other list replaces the config's. */
const APPENDED = /^(resources|policies|ignore|karpenter\.(karpenter_resources\.)?(values|set|set_list|set_sensitive))$/;

/** An environment names an output folder, so it must be a plain name that no folder of the output has. */
const NAME = /^(?!(chart|manifests|terraform|workloads|provisioner)$)[A-Za-z0-9][\w.-]*$/i;

/** A YAML config with each environment under the name that was typed: `no` and `1.10`, not `false` and `1.1`. */
export function withTypedNames(root: Located<ValueMap>): Located<ValueMap> {
  const { environments } = root.value;
  if (!isMap(environments)) return root;
  const entries = keysAsTyped({ value: environments, locate: root.locate }, ['environments']);
  const keys = new Map<unknown, string>(entries.map(([typed, , key]) => [typed, key]));
  return {
    value: { ...root.value, environments: Object.fromEntries(entries.map(([typed, overlay]) => [typed, overlay])) },
    locate: (path, part) => {
      const key = path[0] === 'environments' ? keys.get(path[1]) : undefined;
      return { ...root.locate(key === undefined ? path : path.with(1, key), part), path };
    },
  };
}

/** A map gives keys such as `10` and `2` first and by size, but a roll-out follows the order that was written. */
function inWrittenOrder(names: string[], locate: Locate): string[] {
  if (!names.some((name) => /^\d+$/.test(name))) return names;
  const placed = names.map((name) => {
    const { origin } = locate(['environments', name], 'key');
    const { line, column } = origin?.kind === 'file' ? origin : { line: 0, column: 0 };
    return { name, line, column };
  });
  return placed.sort((a, b) => a.line - b.line || a.column - b.column).map(({ name }) => name);
}

export function environmentNames({ value, locate }: Located<ValueMap>): string[] {
  const environments = value.environments ?? {};
  const refuse = (path: Path, message: string, fix: string): Error =>
    failure(baseCodes.invalid, { ...locate(['environments', ...path], 'key'), message, fix });
  if (!isMap(environments)) {
    throw refuse([], `environments must be a map, not ${describeValue(environments)}.`, 'Write "NAME: {}" for each.');
  }
  const folders = new Map<string, string>();
  for (const [name, overlay] of Object.entries(environments)) {
    const twin = folders.get(name.toLowerCase());
    if (twin !== undefined) {
      const message = `"${name}" and "${twin}" would share an output folder, and its state, on macOS and Windows.`;
      throw refuse([name], message, 'Rename one of them.');
    }
    folders.set(name.toLowerCase(), name);
    if (!NAME.test(name)) {
      const fix = 'Use letters, digits, dots, hyphens and underscores, and no name of a folder of the output.';
      throw refuse([name], `"${name}" cannot name an environment's output folder.`, fix);
    }
    if (overlay !== null && !isMap(overlay)) {
      throw refuse(
        [name],
        `An environment must be a map, not ${describeValue(overlay)}.`,
        "Use the config's own keys.",
      );
    }
  }
  return inWrittenOrder(Object.keys(environments), locate);
}

function overlaid(base: Value | undefined, overlay: Value, path: Path): Value {
  if (APPENDED.test(path.join('.')) && Array.isArray(base)) {
    if (overlay === null) return base;
    if (Array.isArray(overlay)) return [...base, ...overlay];
  }
  if (!isMap(base)) return overlay;
  // A section whose lines are all commented out must not drop the config's pools, role or backend.
  if (overlay === null && (path.length === 1 || path[0] === 'karpenter')) return base;
  if (!isMap(overlay)) return overlay;
  // A backend of another type replaces the config's.
  if (path.join('.') === 'terraform.backend' && !Object.keys(overlay).some((key) => Object.hasOwn(base, key)))
    return overlay;
  const result = { ...base };
  for (const [key, value] of Object.entries(overlay)) {
    if (value === null && path[0] === 'terraform') delete result[key];
    else setKey(result, key, overlaid(getKey(base, key), value, [...path, key]));
  }
  return result;
}

/** The path in the overlay that a path of the result came from, if the overlay gave it. */
function pathInOverlay(base: ValueMap, overlay: ValueMap, path: Path): Path | undefined {
  for (const [depth, step] of path.entries()) {
    const parent = path.slice(0, depth);
    const inBase = getPath(base, parent);
    if (typeof step === 'number' && Array.isArray(inBase) && APPENDED.test(parent.join('.'))) {
      return step < inBase.length ? undefined : [...parent, step - inBase.length, ...path.slice(depth + 1)];
    }
    if (!isMap(inBase)) return path;
    if (getPath(overlay, [...parent, step]) === undefined) return undefined;
  }
  return path;
}

export function unknownEnvironment(name: string, names: readonly string[]): KarpctlError {
  return failure(codes.unknownEnvironment, {
    origin: { kind: 'flag', flag: `--env ${name}` },
    message: `The config has no environment ${/[*?[{]/.test(name) ? 'that matches ' : ''}"${name}".`,
    fix:
      didYouMean(name, names) ?? (names.length > 0 ? `Choose ${listed(names, 'or')}.` : 'Add it under "environments".'),
  });
}

/** The config with one environment laid over it, or with none, and without the `environments` key. */
export function withEnvironment(root: Located<ValueMap>, name: string | undefined): Located<ValueMap> {
  const { environments, ...base } = root.value;
  if (name === undefined) return { value: base, locate: root.locate };
  const found = getPath(environments, [name]);
  if (found === undefined) throw unknownEnvironment(name, environmentNames(root));
  const overlay = isMap(found) ? found : {};
  return {
    value: overlaid(base, overlay, []) as ValueMap,
    locate: (path, part) => {
      const inOverlay = pathInOverlay(base, overlay, path);
      return root.locate(inOverlay ? ['environments', name, ...inOverlay] : path, part);
    },
  };
}
