// This file loads no SDK, so offline commands can use it.

/** A group of regions with its own ARNs and endpoints. */
export interface Partition {
  /** As in `arn:aws-cn:…`. */
  readonly name: string;
  readonly dnsSuffix: string;
}

const STANDARD: Partition = { name: 'aws', dnsSuffix: 'amazonaws.com' };

const BY_REGION_PREFIX: Readonly<Record<string, Partition>> = {
  'cn-': { name: 'aws-cn', dnsSuffix: 'amazonaws.com.cn' },
  'us-gov-': { name: 'aws-us-gov', dnsSuffix: 'amazonaws.com' },
  'us-iso-': { name: 'aws-iso', dnsSuffix: 'c2s.ic.gov' },
  'us-isob-': { name: 'aws-iso-b', dnsSuffix: 'sc2s.sgov.gov' },
  'eu-isoe-': { name: 'aws-iso-e', dnsSuffix: 'cloud.adc-e.uk' },
  'us-isof-': { name: 'aws-iso-f', dnsSuffix: 'csp.hci.ic.gov' },
  'eusc-': { name: 'aws-eusc', dnsSuffix: 'amazonaws.eu' },
};

/** A region that karpctl does not know is in the standard partition, as it is for the SDK. */
export function partitionOf(region: string | undefined): Partition {
  return Object.entries(BY_REGION_PREFIX).find(([prefix]) => region?.startsWith(prefix))?.[1] ?? STANDARD;
}

/** Whether a text has the form of a region's name. AWS adds regions, so there is no list. */
export function isRegionName(text: string): boolean {
  return /^[a-z]{2,4}(-[a-z]+){1,2}-\d{1,2}$/.test(text);
}

/** The region of a zone's name, Local and Wavelength Zones included: `us-west-2` for `us-west-2-lax-1a`. */
export function regionOfZone(zone: string): string | undefined {
  return /^([a-z]{2,4}(?:-[a-z]+){1,2}-\d{1,2})(?:[a-z]|(?:-[a-z\d]+)+)$/.exec(zone)?.[1];
}
