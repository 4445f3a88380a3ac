import type { Code, Problem, Report } from '../../base/diagnostics/diagnostic.js';

/** What several environments of one config all read. It lives for one command, so it never outlasts an edit. */
export class ReadCache {
  private readonly reads = new Map<string, { result: unknown; problems: [Code, Problem][] }>();

  /** Reads once for each key, and reports the problems of that read every time. */
  async once<T>(key: string, read: (report: Report) => Promise<T>, report: Report): Promise<T> {
    const known = this.reads.get(key);
    if (known) {
      for (const [code, problem] of known.problems) report(code, problem);
      return known.result as T;
    }
    const problems: [Code, Problem][] = [];
    const result = await read((code, problem) => {
      problems.push([code, problem]);
      report(code, problem);
    });
    this.reads.set(key, { result, problems });
    return result;
  }
}
