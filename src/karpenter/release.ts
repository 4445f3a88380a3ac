/** Whether a release of Karpenter, such as `1.14.1`, is at least 1.`minor`.`patch`. */
export function isAtLeast(release: string, minor: number, patch = 0): boolean {
  const [ownMajor = 1, ownMinor = 0, ownPatch = 0] = release.split('.').map((each) => Number.parseInt(each));
  return (ownMajor - 1 || ownMinor - minor || ownPatch - patch) >= 0;
}
