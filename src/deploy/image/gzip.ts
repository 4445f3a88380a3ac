import { crc32 } from 'node:zlib';

/** Deflate, with no name, no time and an unknown system. */
const HEADER = Buffer.from([0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff]);
const LARGEST_BLOCK = 0xffff;

/**
 * A gzip file whose blocks are stored, not compressed. What zlib writes differs between its versions and between
 * processors, and an image's digest would with it. Some tools read no layer that is not gzip.
 */
export function storedGzip(content: Buffer): Buffer {
  const parts: Buffer[] = [HEADER];
  for (let start = 0; start === 0 || start < content.length; start += LARGEST_BLOCK) {
    const block = content.subarray(start, start + LARGEST_BLOCK);
    const head = Buffer.alloc(5);
    head.writeUInt8(start + LARGEST_BLOCK >= content.length ? 1 : 0);
    head.writeUInt16LE(block.length, 1);
    head.writeUInt16LE(LARGEST_BLOCK - block.length, 3);
    parts.push(head, block);
  }
  const trailer = Buffer.alloc(8);
  trailer.writeUInt32LE(crc32(content));
  trailer.writeUInt32LE(content.length, 4);
  return Buffer.concat([...parts, trailer]);
}
