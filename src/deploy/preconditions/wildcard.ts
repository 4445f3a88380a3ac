/** Whether a text fits a pattern with `*` and `?`, as IAM and Fargate profiles write them. */
export function fitsWildcard(pattern: string, text: string): boolean {
  const source = pattern
    .replace(/[^\w*?]/g, '\\$&')
    .replace(/\*+/g, '.*')
    .replaceAll('?', '.');
  return new RegExp(`^${source}$`, 's').test(text);
}
