import { Link } from 'react-router';
import { useCan } from '../../api/access.ts';
import { useViewer } from '../../api/viewer.ts';
import { useProject } from '../../shell/project.ts';
import { Value } from '../../ui/value.tsx';

export function HowToSend() {
  const { slug, path } = useProject();
  const can = useCan();
  // Only an open server shows its pages to someone who has not signed in.
  const needsKey = useViewer().hasSession;
  const headers = [`x-project-slug=${slug}`, ...(needsKey ? ['authorization=Bearer%20KEY'] : [])];
  const variables = [
    `OTEL_EXPORTER_OTLP_ENDPOINT=${location.origin}`,
    'OTEL_EXPORTER_OTLP_PROTOCOL=http/protobuf',
    `OTEL_EXPORTER_OTLP_HEADERS=${headers.join(',')}`,
  ];
  return (
    <div className="stack how-to-send">
      <Value value={variables.join('\n')} />
      {needsKey ? (
        <p>
          In place of KEY, put an API key with the ingest scope.{' '}
          {can('ADMIN') ? (
            <Link to={`${path}/settings/keys`}>Make a key</Link>
          ) : (
            'An admin of the project can make one.'
          )}
        </p>
      ) : (
        <p>This server is open, so the exporter needs no key until the server has its first key or account.</p>
      )}
    </div>
  );
}
