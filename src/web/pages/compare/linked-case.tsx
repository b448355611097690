import type { ReactNode } from 'react';
import type { View } from '../../api/hooks.ts';
import { Notice, QueryState } from '../../ui/states.tsx';

interface LinkedCaseProps<Data, Row> {
  itemKey: string;
  metric: string;
  /** Asks for that one case. */
  view: View<Data>;
  rowOf(data: Data): Row | undefined;
  children(row: Row): ReactNode;
}

/** The case that the address names, where the list has not loaded it. No other case ever stands in for it. */
export function LinkedCase<Data, Row>({ itemKey, metric, view, rowOf, children }: LinkedCaseProps<Data, Row>) {
  return (
    <QueryState view={view}>
      {(data) => {
        const row = rowOf(data);
        if (row) return children(row);
        return (
          <Notice tone="unsure">
            The case “{itemKey}” is not in this comparison. It does not exist, changed between versions, or lacks a
            score on {metric} on one side.
          </Notice>
        );
      }}
    </QueryState>
  );
}
