import type { JsonObject } from '../base/json.ts';
import type { Result } from '../plugin-host/types.ts';

/** A result as the `recordResults` mutation takes it. */
export interface ResultInput {
  itemKey: string;
  trial?: number | null;
  score?: number | null;
  passed?: boolean | null;
  skip?: string | null;
  error?: string | null;
  label?: string | null;
  explanation?: string | null;
  metrics?: { name: string; value: number }[] | null;
  metadata?: JsonObject | null;
}

export function resultInputOf(itemKey: string, trial: number, result: Result): ResultInput {
  if (result.status !== 'SCORED')
    return { itemKey, trial, [result.status === 'ERROR' ? 'error' : 'skip']: result.explanation };
  const { score, passed, label, explanation, metadata } = result;
  const metrics = Object.entries(result.metrics ?? {}).map(([name, value]) => ({ name, value }));
  return { itemKey, trial, score, passed, label, explanation, metadata, metrics };
}
