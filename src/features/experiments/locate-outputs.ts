import type { Problems } from '../../base/errors.ts';
import { isObject, type Json } from '../../base/json.ts';
import { extended } from '../../base/objects.ts';
import { quoted } from '../../base/words.ts';
import type { Db, Experiment } from '../../db/client.ts';
import { rowForEach, sql } from '../../db/sql.ts';
import { inputFingerprint } from '../datasets/check-items.ts';
import { coveredInputs } from './covered-inputs.ts';
import type { OutputDraft } from './output-draft.ts';

type Located<Draft> = Draft & { position: number; trial: number };
type Reference = Pick<OutputDraft, 'place' | 'itemKey' | 'input' | 'trial'>;
export type LocatedOutput = Located<OutputDraft>;

/** The items that one input or key names. */
interface Candidates {
  positions: number[];
  /** For each trial, how many of the first positions are known to be taken. */
  takenCount?: number[];
  /** Their whole input, or null when they share only a last question. */
  fingerprint?: string | null;
}

/** Some tools wrap every input in an object, as in {"question": "…"}. */
function onlyValueOf(input: Json | undefined): Json | undefined {
  const values = isObject(input) ? Object.values(input) : [];
  return values.length === 1 ? values[0] : undefined;
}

async function candidatesByInput(tx: Db, experiment: Experiment): Promise<Map<string, Candidates>> {
  const byInput = new Map<string, Candidates>();
  for await (const batch of coveredInputs(tx, experiment)) {
    for (const { position, input } of batch) {
      // A file of outputs names a conversation by its last question alone.
      const question = isObject(input) && typeof input.question === 'string' ? input.question : onlyValueOf(input);
      const fingerprint = inputFingerprint(input);
      for (const name of question === undefined ? [fingerprint] : [fingerprint, inputFingerprint(question)]) {
        const candidates: Candidates = byInput.get(name) ?? { positions: [], fingerprint };
        candidates.positions.push(position);
        if (candidates.fingerprint !== fingerprint) candidates.fingerprint = null;
        byInput.set(name, candidates);
      }
    }
  }
  return byInput;
}

/** Finds the item of each output in one write, by key or else by input. */
export class OutputLocator {
  readonly #tx: Db;
  readonly #experiment: Experiment;
  readonly #problems: Problems;
  readonly #taken = new Set<string>();
  #byInput: Map<string, Candidates> | undefined;

  constructor(tx: Db, experiment: Experiment, problems: Problems) {
    this.#tx = tx;
    this.#experiment = experiment;
    this.#problems = problems;
  }

  async locate<Draft extends Reference>(drafts: Draft[]): Promise<Located<Draft>[]> {
    const { id, datasetId, datasetVersionNumber: version } = this.#experiment;
    const matches = drafts.every(({ itemKey }) => itemKey == null)
      ? []
      : await rowForEach<{ position: number; archived: boolean; covered: boolean }>(
          this.#tx,
          drafts.map(({ itemKey }) => ({ datasetId, key: itemKey })),
          '"datasetId" int, key text',
          sql`select position, archived,
                 (select true from experiment_item where (experiment_id, position) = ((select ${id}::int), item.position)) as covered
          from item_revision item
          where dataset_id = k."datasetId" and key = k.key and since <= ${version} and until > ${version}`,
        );
    if (drafts.some(({ itemKey, input }, at) => itemKey == null || (!matches[at] && input !== undefined)))
      this.#byInput ??= await candidatesByInput(this.#tx, this.#experiment);

    return drafts.flatMap((draft, at) => {
      const match = matches[at];
      const candidates = match ? undefined : this.#candidatesFor(draft.input);
      if (candidates?.fingerprint === null) {
        return this.#refuse(draft, 'several different items have this question. Name items by id.');
      }
      if (candidates) return this.#claim(draft, candidates, 'this input');
      if (draft.itemKey == null) {
        return this.#refuse(
          draft,
          'no item of the experiment has this input. Check its spelling, name items by id, or pair them by position.',
        );
      }
      const item = `item ${quoted(draft.itemKey)}`;
      if (match?.covered) return this.#claim(draft, { positions: [match.position] }, item);
      if (!match) return this.#refuse(draft, `version ${version} of the dataset has no ${item}.`);
      return this.#refuse(
        draft,
        `${item} is ${match.archived ? `archived in version ${version}` : "not in the experiment's selection"}.`,
      );
    });
  }

  #candidatesFor(input: Json | undefined): Candidates | undefined {
    const named = (value: Json | undefined): Candidates | undefined =>
      value === undefined ? undefined : this.#byInput?.get(inputFingerprint(value));
    return named(input) ?? named(onlyValueOf(input));
  }

  /** Items that share an input take their outputs in order. */
  #claim<Draft extends Reference>(draft: Draft, candidates: Candidates, subject: string): Located<Draft>[] {
    const trial = draft.trial ?? 1;
    candidates.takenCount ??= [];
    let at = candidates.takenCount[trial] ?? 0;
    while (this.#taken.has(`${candidates.positions[at]} ${trial}`)) at++;
    candidates.takenCount[trial] = at;
    const position = candidates.positions[at];
    if (position === undefined) {
      const repeat = draft.trial == null ? '. Give each repeat its own trial number' : ` for trial ${trial}`;
      return this.#refuse(draft, `${subject} already has an output above${repeat}.`);
    }
    this.#taken.add(`${position} ${trial}`);
    return [extended(draft, { position, trial })];
  }

  #refuse({ place }: Reference, cause: string): [] {
    this.#problems.add(place, cause);
    return [];
  }
}
