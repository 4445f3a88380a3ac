import { randomUUID } from 'node:crypto';
import { closeSync, openSync, readSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { StringDecoder } from 'node:string_decoder';

/**
 * Takes a program's output, in a file that has no name. A pipe would break if this process were killed, and Terraform
 * would die at its next line, with its state unsaved and locked.
 */
export class Transcript {
  readonly descriptor: number;
  private readonly decoder = new StringDecoder();
  private readonly buffer = Buffer.alloc(1 << 16);
  private position = 0;

  constructor() {
    const path = join(tmpdir(), `karpctl-${randomUUID()}`);
    this.descriptor = openSync(path, 'ax+', 0o600);
    rmSync(path);
  }

  /** What has been written since the last call. */
  read(): string {
    for (let text = ''; ;) {
      const length = readSync(this.descriptor, this.buffer, 0, this.buffer.length, this.position);
      if (length === 0) return text;
      this.position += length;
      text += this.decoder.write(this.buffer.subarray(0, length));
    }
  }

  close(): void {
    closeSync(this.descriptor);
  }
}
