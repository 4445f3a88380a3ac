import { accessSync, constants, statSync } from 'node:fs';
import { basename, delimiter, resolve } from 'node:path';

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** The path of a program, by its name on PATH or by a path. */
export function findProgram(command: string): string | undefined {
  const endings = process.platform === 'win32' ? ['.exe', '.cmd', ''] : [''];
  const folders = basename(command) === command ? (process.env.PATH ?? '').split(delimiter).filter(Boolean) : ['.'];
  return folders.flatMap((folder) => endings.map((ending) => resolve(folder, command + ending))).find(isProgram);
}
