// A write replaces an item whole, so a forgotten column erases a field. This counts such losses, for a warning.
import type { Json } from '../../base/json.ts';
import { counted } from '../../base/words.ts';
import type { Db } from '../../db/client.ts';
import { rowForEach, sql } from '../../db/sql.ts';
import type { CheckedItem } from './check-items.ts';
import type { RevisionKey } from './revisions.ts';

const FIELDS_SHOWN = 8;

export interface EmptiedField {
  field: string;
  count: number;
}

const isFilled = (value: Json | undefined): boolean => value != null && value !== '';

function filledFields({
  input,
  expectedOutput,
  context,
  evalType,
  tags,
  hasWeight,
  metadata,
}: CheckedItem): Set<string> {
  const values: [string, Json | undefined][] = [
    ...Object.entries({ input, expectedOutput, context, evalType, tags: tags[0], weight: hasWeight || null }),
    ...Object.entries(metadata ?? {}).map(([name, value]): [string, Json] => [`metadata.${name}`, value]),
  ];
  return new Set(values.filter(([, value]) => isFilled(value)).map(([field]) => field));
}

/** The same for a stored revision. Only the names are read, since the values may be large. */
const FILLED_FIELDS = sql`array(
  select field from (
    values ('input', input), ('expectedOutput', expected_output), ('context', context), ('evalType', to_json(eval_type)),
           ('tags', to_json(tags[1])), ('weight', to_json(nullif(weight, 1)))
    union all select 'metadata.' || entry.key, entry.value from json_each(metadata) entry
  ) held (field, value) where value::text not in ('null', '""'))`;

/** Adds to `counts` each field that a revision has and its replacement lacks. */
export async function countEmptied(
  tx: Db,
  counts: Map<string, number>,
  replacements: { old: RevisionKey; item: CheckedItem }[],
): Promise<void> {
  if (replacements.length === 0) return;
  const stored = await rowForEach<{ fields: string[] }>(
    tx,
    replacements.map(({ old: { datasetId, position, since } }) => ({ datasetId, position, since })),
    '"datasetId" int, position int, since int',
    sql`select ${FILLED_FIELDS} as fields from item_revision
        where (dataset_id, position, since) = (k."datasetId", k.position, k.since)`,
  );
  for (const [at, { item }] of replacements.entries()) {
    const filled = filledFields(item);
    for (const field of stored[at]?.fields ?? [])
      if (!filled.has(field)) counts.set(field, (counts.get(field) ?? 0) + 1);
  }
}

/** An item's own fields come before those of its metadata, which may be many. */
export function listEmptied(counts: Map<string, number>): EmptiedField[] {
  const rank = (field: string): number => Number(field.startsWith('metadata.'));
  return [...counts]
    .map(([field, count]) => ({ field, count }))
    .sort((a, b) => rank(a.field) - rank(b.field) || b.count - a.count);
}

export function emptiedWarnings({ emptied, dryRun }: { emptied: EmptiedField[]; dryRun: boolean }): string[] {
  const warnings = emptied.slice(0, FIELDS_SHOWN).map(({ field, count }) => {
    const outcome = field === 'weight' ? 'set back to 1' : 'emptied';
    return `${field} ${dryRun ? 'would be' : 'was'} ${outcome} in ${counted(count, 'existing item')}.`;
  });
  const more = emptied.length - FIELDS_SHOWN;
  return more > 0 ? [...warnings, `The same goes for ${counted(more, 'more field')}.`] : warnings;
}
