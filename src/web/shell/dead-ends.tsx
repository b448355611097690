import { Link, useRouteError } from 'react-router';
import { Empty, ErrorState } from '../ui/states.tsx';

export function NotFound() {
  return (
    <Empty title="Nothing is at this address" action={<Link to="/">See all projects</Link>}>
      It may have been deleted, or the link may be incomplete.
    </Empty>
  );
}

export function Crashed() {
  const error = useRouteError();
  const message = error instanceof Error ? error.message : 'This page could not be shown.';
  return <ErrorState message={message} onRetry={() => location.reload()} />;
}
