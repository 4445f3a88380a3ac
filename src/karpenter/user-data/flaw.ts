/** Why a text cannot be read, and where. */
export class Flaw {
  constructor(
    readonly offset: number,
    readonly message: string,
    readonly fix?: string,
  ) {}
}
