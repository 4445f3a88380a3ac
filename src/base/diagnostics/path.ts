/** The way to a value: a string for a map's key, a number for a list's index. */
export type Path = readonly (string | number)[];

/** Spells a path as `--set` takes it, such as `tags.karpenter\.sh/discovery` or `requirements[0].key`. */
export function formatPath(path: Path): string {
  return path
    .map((step, index) =>
      typeof step === 'number' ? `[${step}]` : (index === 0 ? '' : '.') + step.replace(/[\\.[=,]/g, '\\$&'),
    )
    .join('');
}

export function startsWith(path: Path, prefix: Path): boolean {
  return prefix.length <= path.length && prefix.every((step, index) => step === path[index]);
}
