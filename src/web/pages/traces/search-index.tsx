import { useEffect, useEffectEvent, useRef } from 'react';
import { graphql } from '../../../sdk/graphql.ts';
import { useView } from '../../api/hooks.ts';
import { useProject } from '../../shell/project.ts';
import { counted, formatTime } from '../../ui/format.ts';
import { Notice } from '../../ui/states.tsx';

const Index = graphql(`
  query SearchIndex($slug: String!) { project(slug: $slug) { searchIndex { pendingTraces pendingSince } } }
`);

/** Says when a search may miss traces, and calls `onCaughtUp` once it no longer does. */
export function SearchIndexNotice({ onCaughtUp }: { onCaughtUp(): void }) {
  const index = useView(Index, { slug: useProject().slug }, { pollMs: 3_000 }).data?.project?.searchIndex;
  const isBehind = Boolean(index?.pendingSince);
  const wasBehind = useRef(false);
  const caughtUp = useEffectEvent(onCaughtUp);
  useEffect(() => {
    if (wasBehind.current && !isBehind) caughtUp();
    wasBehind.current = isBehind;
  }, [isBehind]);
  if (!index?.pendingSince) return null;
  return (
    <Notice tone="unsure">
      The search does not cover the words of up to {counted(index.pendingTraces, 'trace')} yet. A worker has had them to
      index since {formatTime(index.pendingSince)}.
    </Notice>
  );
}
