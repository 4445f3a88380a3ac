// The user's own line for a finding about the cluster. A saved plan has no lines.

import type { Located, Site } from '../base/diagnostics/origin.js';
import type { Path } from '../base/diagnostics/path.js';
import { getPath } from '../base/tree.js';
import type { KubeObject } from '../karpenter/types.js';
import type { Target } from './target.js';

type Lines = Pick<Target, 'written'>;

function nameSite({ written }: Lines): Site {
  return written?.().config.locate(['name']) ?? {};
}

/** A key under `terraform`, or the cluster's name where the config leaves the key to its default. */
export function siteOfSetting(target: Lines, key: string): Site {
  const config = target.written?.().config;
  return config && getPath(config.terraform, [key]) !== undefined
    ? config.locate(['terraform', key])
    : nameSite(target);
}

/** The first of these values of the controller that the user has set, or else the cluster's name. */
export function siteOfValue(target: Lines, ...keys: string[]): Site {
  const controller = target.written?.().controller;
  const key = keys.find((each) => getPath(controller?.supplied, [each]) !== undefined);
  return controller && key !== undefined ? controller.locate([key], 'key') : nameSite(target);
}

/** A field of an object. Where karpctl supplied its value, the nearest thing to it that the user wrote. */
export function siteOfField(target: Lines, { locate }: Located<KubeObject>, path: Path): Site {
  const own = locate(path, 'key');
  if (own.origin?.kind !== 'built-in') return own;
  const merged = target.written?.().merged;
  const above = (own.path ?? [])
    .map((_, index, all) => all.slice(0, all.length - index))
    .filter((it) => it.length >= 2);
  const nearest = above.map((it) => merged?.locate(it, 'key').origin).find((it) => it && it.kind !== 'built-in');
  return { ...own, origin: nearest ?? nameSite(target).origin ?? own.origin };
}
