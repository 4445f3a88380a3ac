/** The folder that `render` writes by default. No reader takes its files for input. */
export const OUTPUT_NAME = 'karpctl.out';

/** Lists what `render` wrote, and so marks an output folder. */
export const OUTPUT_RECORD = '.karpctl-files.json';
