import { z } from 'zod';
import { isObject } from '../../base/json.ts';
import type { Batch, BatchEnd } from '../protocol.ts';

const END = z.discriminatedUnion('type', [
  z.object({ type: z.literal('answers'), answers: z.string() }),
  z.object({ type: z.literal('death'), fault: z.string(), durationMs: z.number(), culprit: z.int().min(0).optional() }),
]);

/**
 * Throws unless an isolated process has ended a batch as the scheduler relies on: with a step for at least one item
 * and for none beyond its own, or with a death. What each step holds is checked by `checkStep`.
 */
export function checkEnd(given: unknown, { items }: Batch, lane: number): BatchEnd {
  const end = END.parse(given);
  if (end.type === 'death') {
    if (end.culprit !== undefined && end.culprit >= items.length) throw new Error('The batch has no such item.');
    // A batch that never started is tried again without end.
    return { ...end, started: true };
  }
  const steps: unknown = JSON.parse(end.answers);
  const fits = (step: unknown): boolean => isObject(step) && (!('ticket' in step) || step.lane === lane);
  if (Array.isArray(steps) && steps.length > 0 && steps.length <= items.length && steps.every(fits)) return end;
  throw new Error('The steps are not those of the batch.');
}
