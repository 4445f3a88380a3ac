// A chart that no release here states is rendered with values that may not be the deployed ones. What stands in a
// branch that those values did not take was not read, so each branch is made to say whether Helm went through it.

const ACTION = /\{\{-?\s*(?:\/\*[^]*?\*\/|(?:"(?:[^"\\\n]|\\.)*"|`[^`]*`|[^])*?)\s*-?\}\}/g;
const KEYWORD = /^\{\{-?\s*(if|with|range|else|end|define|block)\b/;
const TAKEN = '$karpctlTaken';
const REPORT = /^# karpctl-taken (.+): ([\d ]*)$/gm;

/** The body of an `if`, `else`, `with` or `range`. */
interface Branch {
  /** Where its action starts, which is also its name. */
  readonly start: number;
  /** Where its action ends. */
  readonly body: number;
  readonly end: number;
  /** A named template sees none of its file's variables, and so cannot report. */
  readonly isInDefine: boolean;
}

function branchesOf(template: string): Branch[] {
  const branches: Branch[] = [];
  const open: { start: number; body: number; isDefine: boolean }[] = [];
  for (const { 0: action, index: start } of template.matchAll(ACTION)) {
    const keyword = KEYWORD.exec(action)?.[1];
    if (keyword === undefined) continue;
    const closed = keyword === 'end' || keyword === 'else' ? open.pop() : undefined;
    if (closed && !closed.isDefine)
      branches.push({ ...closed, end: start, isInDefine: open.some(({ isDefine }) => isDefine) });
    const isDefine = keyword === 'define' || keyword === 'block';
    if (keyword !== 'end') open.push({ start, body: start + action.length, isDefine });
  }
  return branches.sort((a, b) => a.start - b.start);
}

/** The same template, line for line, which ends by printing a comment that lists the branches it took. */
export function reportingBranches(name: string, template: string): string {
  const branches = branchesOf(template).filter(({ isInDefine }) => !isInDefine);
  if (branches.length === 0) return template;
  const marked = branches.reduceRight((text, { start, body }) => {
    const close = /\s-\}\}$/.test(text.slice(start, body)) ? '-}}' : '}}';
    return `${text.slice(0, body)}{{ $karpctlUnused := set ${TAKEN} "${start}" 1 ${close}${text.slice(body)}`;
  }, template);
  const report = `{{ printf "\\n---\\n# karpctl-taken %s: %s\\n" ${JSON.stringify(name)} (keys ${TAKEN} | join " ") }}`;
  return `{{ ${TAKEN} := dict }}${marked}${report}`;
}

/** The text of each branch of a template that Helm's output does not list as taken. */
export function untakenBranches(name: string, template: string, output: string): string[] {
  const taken = [...output.matchAll(REPORT)].find(([, each]) => each === name)?.[2]?.split(' ') ?? [];
  return branchesOf(template)
    .filter(({ start }) => !taken.includes(String(start)))
    .map(({ start, end }) => template.slice(start, end).replaceAll('\r\n', '\n'));
}
