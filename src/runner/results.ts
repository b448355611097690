import type { JsonObject } from '../base/json.ts';
import type { Sample } from '../plugin/index.ts';
import type { Result } from '../plugin-host/types.ts';

/** An outcome as `recordResults` takes it. */
export interface ResultRecord {
  itemKey: string;
  trial: number;
  score?: number;
  passed?: boolean;
  skip?: string;
  error?: string;
  label?: string;
  explanation?: string;
  metrics?: { name: string; value: number }[];
  metadata?: JsonObject;
}

export function resultOf(
  { key: itemKey, trial }: Pick<Sample, 'key' | 'trial'>,
  outcome: Result | { status: 'ERROR'; explanation: string },
): ResultRecord {
  if (outcome.status !== 'SCORED')
    return { itemKey, trial, [outcome.status === 'ERROR' ? 'error' : 'skip']: outcome.explanation };
  const { score, passed, label, explanation, metadata, metrics = {} } = outcome;
  return {
    itemKey,
    trial,
    score,
    passed,
    label,
    explanation,
    metadata,
    metrics: Object.entries(metrics).map(([name, value]) => ({ name, value })),
  };
}
