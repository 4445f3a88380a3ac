import { posix, win32 } from 'node:path';
import { literal } from './hcl/template.js';

/** A path from the Terraform folder, which stays right wherever Terraform runs from. */
export function modulePath(path: string): string {
  const text = literal(path);
  // `literal` gives plain text or `${"…"}`. Either can follow an expression, and the second reads better unwrapped.
  return text === path ? `\${path.module}/${path}` : `\${"\${path.module}/${text.slice(3)}`;
}

/** Whether a path means the same from every folder. */
export function isAnchored(path: string): boolean {
  return win32.isAbsolute(path) || /^~[/\\]/.test(path);
}

/** A path that the config names, as seen from the Terraform folder. `toConfig` leads there from the output folder. */
export function fromTerraformFolder(path: string, toConfig: string): string {
  return isAnchored(path) ? path : posix.join('..', toConfig, path.replaceAll('\\', '/'));
}

/** The same as a template. */
export function configPath(path: string, toConfig: string): string {
  return isAnchored(path) ? literal(path) : modulePath(fromTerraformFolder(path, toConfig));
}
