// What every write to a dataset shows of its dry run.
import { useState } from 'react';
import { graphql, type ResultOf } from '../../../sdk/graphql.ts';
import { Checkbox } from '../../ui/form.tsx';
import { formatCount } from '../../ui/format.ts';
import { Facts } from '../../ui/page.tsx';
import { Notice } from '../../ui/states.tsx';

export const ChangeFields = graphql(`
  fragment ChangeFields on DatasetChange {
    created updated unchanged archived forked warnings emptied { field count } version { number }
  }
`);

type Change = ResultOf<typeof ChangeFields>;

export function ChangePreview({ change }: { change: Change }) {
  const { created, updated, unchanged, archived, forked, warnings } = change;
  return (
    <>
      <Facts
        facts={{
          New: formatCount(created),
          Changed: formatCount(updated),
          Unchanged: formatCount(unchanged),
          Archived: archived > 0 && formatCount(archived),
          Version: forked && 'A new one',
        }}
      />
      <Notice tone="unsure">{warnings.join('\n')}</Notice>
    </>
  );
}

/** A write that empties fields waits for a tick, which holds only for the dry run that it was given to. */
export function useConsent(change: Change | undefined) {
  const [accepted, accept] = useState<Change>();
  const needed = Boolean(change?.emptied.length);
  const given = change !== undefined && (!needed || accepted === change);
  return {
    given,
    control: needed && (
      <Checkbox label="Empty these fields" checked={given} onChange={(on) => accept(on ? change : undefined)} />
    ),
  };
}
