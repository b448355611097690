import type { z } from 'evalgraph/plugin';

const KEPT = 200;

/** Remembers what `compile` made of the most recent sources, so that a run compiles once and not once an item. */
export function cached<Compiled>(compile: (source: string) => Compiled): (source: string) => Compiled {
  const known = new Map<string, Compiled>();
  return (source) => {
    let compiled = known.get(source);
    if (compiled === undefined) {
      if (known.size >= KEPT) known.clear();
      compiled = compile(source);
      known.set(source, compiled);
    }
    return compiled;
  };
}

/** A config check that refuses what `compile` throws on, in its words, before anything is scored. */
export function compiles<Value>(compile: (value: Value) => unknown): (value: Value, context: z.RefinementCtx) => void {
  return (value, context) => {
    try {
      compile(value);
    } catch (error) {
      context.addIssue({ code: 'custom', message: error instanceof Error ? error.message : String(error) });
    }
  };
}
