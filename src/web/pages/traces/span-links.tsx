// biome-ignore-all lint/suspicious/noArrayIndexKey: links can repeat, and never move.
import { Link } from 'react-router';
import { graphql, type ResultOf } from '../../../sdk/graphql.ts';
import { useProject } from '../../shell/project.ts';
import { isObject, Value } from '../../ui/value.tsx';

export const LinkFields = graphql('fragment LinkFields on SpanLink { traceId spanId attributes trace { name } }');

export function SpanLinks({ links }: { links: ResultOf<typeof LinkFields>[] }) {
  const { path } = useProject();
  return links.map(({ traceId, spanId, attributes, trace }, place) => (
    <div key={place} className="stack">
      <p>
        Span <code>{spanId}</code> of{' '}
        {trace ? (
          <Link to={`${path}/traces/${traceId}?span=${spanId}`}>{trace.name || traceId}</Link>
        ) : (
          <>
            trace <code>{traceId}</code>, which is not in this project
          </>
        )}
      </p>
      {isObject(attributes) && Object.keys(attributes).length > 0 && <Value label="Link" value={attributes} />}
    </div>
  ));
}
