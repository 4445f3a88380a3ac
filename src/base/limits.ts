/** Bounds on input, each far above real use, so that a mistake is refused at once and never fills the memory. */
export const LIMITS = {
  fileBytes: 32 * 1024 * 1024,
  /** A cluster's state as JSON. */
  snapshotBytes: 256 * 1024 * 1024,
  /** Of maps and lists within each other. */
  depth: 200,
  /** Keys, values and list items in one file. */
  nodes: 3_000_000,
  /** Line ends and commas in one YAML file. Unlike nodes they can be counted at once, before the slow work. */
  separators: 3_000_000,
  /** In one file, the empty ones included. */
  documents: 100_000,
  /** The characters of text that aliases repeat, in one file. */
  aliasedText: 32 * 1024 * 1024,
  /** Helm's own bound on a `--set` index. */
  setIndex: 65_536,
  /** Helm's own bound on the dots in a `--set` name. */
  setDots: 30,
  /** The list items that all `--set` indexes of one merge may skip. */
  setGaps: 1_000_000,
  /** The blocks in one template. Handlebars takes time by the square of their number. */
  templateBlocks: 10_000,
  /** The tags and blocks that one template runs, each pass of a loop counted. */
  templateSteps: 1_000_000,
} as const;
