import type { Report } from '../../base/diagnostics/diagnostic.js';
import type { Located } from '../../base/diagnostics/origin.js';
import { formatPath, type Path } from '../../base/diagnostics/path.js';
import { describeValue, getPath } from '../../base/tree.js';
import { codes } from '../codes.js';

const MIB = 2 ** 20;
const PREFIXES = 'kmgtpe';

/** As the scaler reads a size, in whole MiB: any letter case, `G` and `GB` decimal, `Gi` and `GiB` binary, commas dropped. */
export function parseSize(text: string): number | undefined {
  const [, digits = '', prefix, binary] = /^([\d.,]+)\s*(?:([kmgtpe])(i)?)?b?\s*$/i.exec(text) ?? [];
  const power = prefix ? PREFIXES.indexOf(prefix.toLowerCase()) + 1 : 0;
  const bytes = Number(digits.replaceAll(',', '') || NaN) * (binary ? 1024 : 1000) ** power;
  return bytes < 2 ** 64 ? Math.floor(bytes / MIB) : undefined;
}

function isAmount(value: unknown): value is number {
  return Number.isSafeInteger(value) && Number(value) >= 0;
}

function refuse(source: Located<unknown>, path: Path, expected: string, report: Report): 0 {
  report(codes.invalid, {
    ...source.locate(path),
    message: `${formatPath(path)} must be ${expected}, not ${describeValue(getPath(source.value, path))}.`,
    fix: `Write it as ${expected}.`,
  });
  return 0;
}

/** `cpu`, in MHz. Zero where it is absent. */
export function readCpu(source: Located<unknown>, report: Report): number {
  const value = getPath(source.value, ['cpu']) ?? 0;
  if (isAmount(value)) return value;
  if (typeof value !== 'string' || !/^\d{1,15}$/.test(value)) {
    return refuse(source, ['cpu'], 'a whole number of MHz, such as 5000', report);
  }
  report(codes.scalerDiffers, {
    ...source.locate(['cpu']),
    message: 'The scaler ignores a cpu in quotes.',
    fix: `Write cpu: ${value}.`,
  });
  return Number(value);
}

/** A `mem` or `disk`, in MiB. Zero where it is absent. */
export function readSize(source: Located<unknown>, path: Path, report: Report): number {
  const value = getPath(source.value, path) ?? 0;
  if (isAmount(value)) return value;
  const size = typeof value === 'string' ? parseSize(value) : undefined;
  if (typeof value !== 'string' || size === undefined) {
    return refuse(source, path, 'a whole number of MiB, or a size such as 25Gib', report);
  }
  if (/,(?!\d{3}(\D|$))/.test(value)) {
    report(codes.invalid, {
      ...source.locate(path),
      message: `The scaler drops the comma of "${value}", and so reads ${size} MiB.`,
      fix: 'Write a fraction with a point, as in 7.5Gib.',
    });
  }
  // Digits in quotes are bytes. Below one MiB that cannot be meant.
  if (size > 0 || !/^0*[1-9]\d*$/.test(value)) return size;
  report(codes.scalerDiffers, {
    ...source.locate(path),
    message: `The scaler reads "${value}" in quotes as bytes, which is 0 MiB. karpctl reads ${value} MiB.`,
    fix: 'Leave out the quotes, or add a unit.',
  });
  return Number(value);
}
