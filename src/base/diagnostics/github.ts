import { annotatedPlace, annotationText, repositoryPath } from './annotation.js';
import type { Diagnostic, Severity } from './diagnostic.js';
import { oneLine } from './printable.js';

const COMMANDS: Record<Severity, string> = { error: 'error', warning: 'warning', note: 'notice' };

/** Without this, a line break in a user's text would start a workflow command of its own. */
function escapeMessage(text: string): string {
  return oneLine(text.replace(/[%\r\n]/g, encodeURIComponent));
}

function escapeProperty(text: string): string {
  return text.replace(/[%:,\p{Cc}\u2028\u2029]/gu, encodeURIComponent);
}

function formatCommand(diagnostic: Diagnostic, root: string): string {
  const { severity, code } = diagnostic;
  const origin = annotatedPlace(diagnostic);
  const place = origin
    ? `file=${escapeProperty(repositoryPath(origin.file.path, root))},line=${origin.line},col=${origin.column},`
    : '';
  return `::${COMMANDS[severity]} ${place}title=karpctl ${code}::${escapeMessage(annotationText(diagnostic))}\n`;
}

/** GitHub Actions' workflow commands, which become annotations on a pull request. `root` is the checkout's folder. */
export function formatGithub(diagnostics: readonly Diagnostic[], root: string): string {
  return diagnostics.map((diagnostic) => formatCommand(diagnostic, root)).join('');
}
