// This file loads no SDK, so offline commands can use it.

/** Whether a text has the form of a region's name. AWS adds regions, so there is no list. */
export function isRegionName(text: string): boolean {
  return /^[a-z]{2,4}(-[a-z]+){1,2}-\d{1,2}$/.test(text);
}

/** The region of a zone's name, Local and Wavelength Zones included: `us-west-2` for `us-west-2-lax-1a`. */
export function regionOfZone(zone: string): string | undefined {
  return /^([a-z]{2,4}(?:-[a-z]+){1,2}-\d{1,2})(?:[a-z]|(?:-[a-z\d]+)+)$/.exec(zone)?.[1];
}
