// biome-ignore-all lint/suspicious/noArrayIndexKey: documents can repeat, and never move.
import { graphql, type ResultOf } from '../../../sdk/graphql.ts';
import { formatScore } from '../../ui/format.ts';
import { Value } from '../../ui/value.tsx';

export const DocumentFields = graphql('fragment DocumentFields on Document { documentId title text score }');

export function Documents({ documents }: { documents: ResultOf<typeof DocumentFields>[] | null | undefined }) {
  return documents?.map(({ documentId, title, text, score }, place) => {
    const about = [`Document ${place + 1}`, title ?? documentId, score !== null && `score ${formatScore(score)}`];
    return <Value key={place} label={about.filter(Boolean).join(' · ')} value={text} />;
  });
}
