import type * as Toml from 'smol-toml';

export function loadTomlLibrary(): typeof Toml;
