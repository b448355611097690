import { badInput } from '../../../base/errors.ts';
import { placed } from '../../../graphql/batch-input.ts';
import { builder } from '../../../graphql/builder.ts';
import { idOf } from '../../../graphql/global-id.ts';
import { RecordResultsInput } from '../../scoring/graphql/record.ts';
import { EvaluationRun } from '../../scoring/graphql/run.ts';
import { recordResults } from '../../scoring/record-results.ts';
import { checkMayRecord, recordLabels } from '../record-labels.ts';

builder.mutationField('recordResults', (t) =>
  t.field({
    type: EvaluationRun,
    description:
      "Fills a run with results that were worked out elsewhere. Safe to repeat; another result for the same output is a CONFLICT, unless the first was an error. With the source HUMAN, each reviewer's label is kept instead, and the output gets the result that they resolve to. Outputs without a result count against its coverage. The review scope is enough to label an existing manual metric.",
    extensions: { scope: 'REVIEW' },
    args: { input: t.arg({ type: RecordResultsInput, required: true }) },
    resolve(_, { input: { source, betterWhen: directions, ...input } }, { db, caller }) {
      if (source === 'SERVER') throw badInput('source must be CLIENT or HUMAN.');
      const byPeople = source === 'HUMAN' && !input.forComparison;
      if (!byPeople && (input.reviewer != null || input.settles))
        throw badInput('reviewer and settles need the source HUMAN, in a run that is not for comparison.');
      const betterWhen = directions?.length
        ? Object.fromEntries(directions.map(({ name, direction }) => [name, direction]))
        : undefined;
      const experimentId = idOf(input.experimentId);
      const settings = { ...input, source, betterWhen, baselineId: idOf(input.baselineId) };
      const drafts = placed(input.results, 'results');
      return db.$transaction(async (tx) => {
        await checkMayRecord(tx, caller, experimentId, settings);
        return byPeople
          ? recordLabels(tx, caller, experimentId, settings, drafts)
          : recordResults(tx, experimentId, settings, drafts);
      });
    },
  }),
);
