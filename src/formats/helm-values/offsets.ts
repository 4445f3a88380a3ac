/** Maps the offsets of a text that was made from a source, such as a decoded scalar, back to that source. */
export class OffsetMap {
  private readonly pieces: { readonly from: number; readonly source: number; readonly copied: boolean }[] = [];

  /** From `from` on, the text is a copy of the source at `source`, or else all stems from that one place. */
  add(from: number, source: number, copied = true): void {
    this.pieces.push({ from, source, copied });
  }

  sourceOf(offset: number): number | undefined {
    let low = 0;
    for (let high = this.pieces.length - 1; low < high;) {
      const middle = (low + high + 1) >> 1;
      if ((this.pieces[middle]?.from ?? 0) <= offset) low = middle;
      else high = middle - 1;
    }
    const piece = this.pieces[low];
    return piece && piece.source + (piece.copied ? Math.max(0, offset - piece.from) : 0);
  }
}
