// A dataset on which judges are tested. An item's input is what a judge is given, and its expected output is what
// people said of that: pass or fail, or which side of a pair is better.
import { createHash } from 'node:crypto';
import { badInput, Problems } from '../../../base/errors.ts';
import { canonicalJson, isObject, type Json, type JsonObject } from '../../../base/json.ts';
import { quoted } from '../../../base/words.ts';
import type { Dataset, Db } from '../../../db/client.ts';
import { activeItems } from '../../datasets/revisions.ts';
import type { Copy, Verdict } from '../items.ts';

const FIELDS = {
  input: 'input',
  output: 'output',
  baselineOutput: 'baseline_output',
  expectedOutput: 'reference',
  context: 'context',
  metadata: 'metadata',
  documents: 'documents',
  toolCalls: 'tool_calls',
  transcript: 'transcript',
} as const;

const fields = Object.entries(FIELDS) as [keyof typeof FIELDS, string][];

export function inputOfCopy(copy: Copy): JsonObject {
  const given = fields.filter(
    ([field]) => copy[field] != null && (field !== 'metadata' || canonicalJson(copy[field]) !== '{}'),
  );
  return Object.fromEntries(given.map(([field, name]) => [name, copy[field] as Json]));
}

export function copyOfInput(input: Json | undefined): Copy {
  return Object.fromEntries(fields.map(([field, name]) => [field, isObject(input) ? input[name] : undefined]));
}

export interface Labels {
  /** By the items' keys. */
  verdicts: Map<string, Verdict>;
  pairwise: boolean;
  /** Of all that a judge is given. A changed label leaves it as it is, so no judge need be asked again. */
  subjectsHash: string;
}

function faultOf({ output, baselineOutput, documents, toolCalls, metadata }: Copy, label: Json, pairwise: boolean) {
  if ((output ?? documents ?? toolCalls) == null)
    return 'its input must be an object with the output to judge, as in {"input": "…", "output": "…"}.';
  if ((baselineOutput != null) !== pairwise) return 'either every item has a baseline_output, or none has.';
  if (![documents ?? [], toolCalls ?? []].every((list) => Array.isArray(list) && list.every(isObject)))
    return 'documents and tool_calls must be lists of objects.';
  if (metadata != null && !isObject(metadata)) return 'the metadata in its input must be an object.';
  const labels = pairwise ? ['candidate', 'baseline', 'tie'] : ['pass', 'fail'];
  if (typeof label === 'string' && labels.includes(label)) return undefined;
  return `its expected output is ${quoted(label)}. It must be one of: ${labels.join(', ')}.`;
}

/** Reads the latest version, and refuses one that is not of this shape. */
export async function readLabels(db: Db, dataset: Dataset): Promise<Labels> {
  const verdicts = new Map<string, Verdict>();
  const hash = createHash('sha256');
  const problems = new Problems();
  let pairwise: boolean | undefined;
  for await (const items of activeItems(db, { datasetId: dataset.id, number: dataset.latestVersion })) {
    for (const { key, input, expectedOutput } of items) {
      const copy = copyOfInput(input);
      pairwise ??= copy.baselineOutput != null;
      const fault = faultOf(copy, expectedOutput ?? null, pairwise);
      if (fault) problems.add(`${dataset.name}, item ${quoted(key)}`, fault);
      verdicts.set(key, expectedOutput as Verdict);
      hash.update(canonicalJson([key, input]));
    }
  }
  problems.throwIfAny();
  if (pairwise === undefined) throw badInput(`The dataset ${quoted(dataset.name)} has no items.`);
  return { verdicts, pairwise, subjectsHash: hash.digest('hex') };
}
