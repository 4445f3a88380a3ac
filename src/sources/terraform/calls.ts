const CALL = /^module\.[\w-]+(\[.*?\])?(?=\.)/;

/**
 * The parts of a root, by cluster. Where two calls of modules claim the same object, each call is a cluster of its own,
 * and `call` is its address.
 */
export function byModuleCall<T>(
  parts: readonly T[],
  addressOf: (part: T) => string,
  claimsOf: (part: T) => readonly string[],
): { call: string | undefined; own: readonly T[] }[] {
  const callOf = (part: T): string | undefined => CALL.exec(addressOf(part))?.[0];
  const calls = [...new Set(parts.map(callOf))].map((call) => ({
    call,
    own: parts.filter((each) => callOf(each) === call),
  }));
  const claims = calls.flatMap(({ own }) => [...new Set(own.flatMap(claimsOf))]);
  return new Set(claims).size === claims.length ? [{ call: undefined, own: parts }] : calls;
}
