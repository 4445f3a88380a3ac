import type Handlebars from 'handlebars';
import { count } from '../../base/diagnostics/wording.js';
import { LIMITS } from '../../base/limits.js';

/** Ends a template that has used up its budget. */
export class Runaway extends Error {}

/** The output's markers take room too. */
const MOST_CHARACTERS = 2 * LIMITS.fileBytes;

type InvokePartial = (partial: unknown, context: unknown, options: { indent?: string }) => string | undefined;

/** Counts a template's work while it runs, since a few loops within each other would run for hours. */
export class TemplateBudget {
  /** Where in the template the latest block starts. */
  offset = 0;
  private blocks = 0;
  private steps = 0;
  private characters = 0;

  /** Counts a block as it is written. */
  block(offset: number): void {
    this.offset = offset;
    if (++this.blocks <= LIMITS.templateBlocks) return;
    throw new Runaway(
      `The template has more than ${count(LIMITS.templateBlocks, 'block')}, the most that karpctl runs.`,
    );
  }

  /** Counts one run of a block. */
  step(offset: number, steps: number, characters: number): void {
    this.offset = offset;
    this.steps += steps;
    this.spend(characters);
    if (this.steps <= LIMITS.templateSteps) return;
    throw new Runaway(
      `The template takes more than ${count(LIMITS.templateSteps, 'step')}, the most that karpctl runs.`,
    );
  }

  /** Counts the text of a value that is printed, and returns the value. */
  charge<T>(value: T): T {
    if (typeof value === 'string' || Array.isArray(value)) this.spend(String(value).length);
    return value;
  }

  /** An indented partial's output is copied, and grows by the indentation of each line. */
  chargePartials(handlebars: typeof Handlebars): void {
    const runtime = handlebars.VM as typeof handlebars.VM & { invokePartial: InvokePartial };
    const invokePartial: InvokePartial = (partial, context, options) => {
      const output = runtime.invokePartial(partial, context, options);
      if (output && options.indent) this.spend(output.length * options.indent.length);
      return output;
    };
    Object.assign(handlebars, { VM: { ...runtime, invokePartial } });
  }

  private spend(characters: number): void {
    this.characters += characters;
    if (this.characters > MOST_CHARACTERS) throw new Runaway("The template's output is too large.");
  }
}
