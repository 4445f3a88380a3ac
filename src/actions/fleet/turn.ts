/** An environment's place in a roll-out. */
export interface Turn {
  readonly environment: string;
  /** From 1. */
  readonly place: number;
  readonly of: number;
}

export function describeTurn({ environment, place, of }: Turn): string {
  return `${environment} (${place} of ${of})`;
}
