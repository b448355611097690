// Pairs a file's rows with an experiment's items in order, for files that share neither ids nor inputs.
import { badInput, type Problems } from '../../base/errors.ts';
import { counted, quoted } from '../../base/words.ts';
import type { Db, Experiment } from '../../db/client.ts';
import { inputFingerprint } from '../datasets/check-items.ts';
import { coveredInputs } from './covered-inputs.ts';
import type { OutputDraft } from './output-draft.ts';

/** The fingerprint of each covered item's input, by key, in the dataset's order. */
async function fingerprintsByKey(tx: Db, experiment: Experiment): Promise<Map<string, string>> {
  const inputs = new Map<string, string>();
  for await (const batch of coveredInputs(tx, experiment))
    for (const { key, input } of batch) inputs.set(key, inputFingerprint(input));
  return inputs;
}

/**
 * Gives the nth row of each trial the nth item's key. An item keeps its place in a dataset however its file is
 * reordered, so where the items were just imported, `keysInFile` gives the order instead.
 */
export async function* pairByPosition(
  tx: Db,
  experiment: Experiment,
  file: { name: string; batches: AsyncIterable<OutputDraft[]>; keysInFile?: string[] },
  problems: Problems,
): AsyncGenerator<OutputDraft[]> {
  const inputs = await fingerprintsByKey(tx, experiment);
  const keys = file.keysInFile?.filter((key) => inputs.has(key)) ?? [...inputs.keys()];
  const knownInputs = new Set(inputs.values());
  const rowsInTrial = new Map<number, number>();

  function paired({ input, ...draft }: OutputDraft): OutputDraft[] {
    const at = rowsInTrial.get(draft.trial ?? 1) ?? 0;
    rowsInTrial.set(draft.trial ?? 1, at + 1);
    const itemKey = keys[at];
    // A row that could not be read has shifted all the later ones.
    if (itemKey === undefined || problems.any) return [];
    const fingerprint = input === undefined ? undefined : inputFingerprint(input);
    if (fingerprint && knownInputs.has(fingerprint) && inputs.get(itemKey) !== fingerprint) {
      const cause = `its position pairs it with item ${quoted(itemKey)}, but it has another item's input`;
      problems.add(draft.place, `${cause}. The rows are not in the items' order.`);
    }
    return [{ ...draft, itemKey }];
  }

  for await (const drafts of file.batches) yield drafts.flatMap(paired);
  if (problems.any) return;
  for (const [trial, count] of rowsInTrial) {
    if (count === keys.length) continue;
    const found = counted(count, 'row') + (rowsInTrial.size > 1 ? ` in trial ${trial}` : '');
    throw badInput(
      `${file.name}: pairing by position needs one row for each item, but it has ${found} for ${counted(keys.length, 'item')}.`,
    );
  }
}
