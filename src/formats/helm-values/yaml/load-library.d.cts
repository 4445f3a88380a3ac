import type * as Yaml from 'yaml';

export function loadYamlLibrary(): typeof Yaml;
