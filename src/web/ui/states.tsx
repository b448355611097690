import { CircleAlert, Inbox, Info, type LucideIcon, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { NO_ANSWER, unanswered } from '../api/connection.ts';
import type { View } from '../api/hooks.ts';
import { Button } from './button.tsx';

export function Loading() {
  return (
    <div className="skeleton" role="status" aria-label="Loading">
      <i />
      <i />
      <i />
    </div>
  );
}

interface EmptyProps {
  title: string;
  icon?: LucideIcon;
  action?: ReactNode;
  children?: ReactNode;
}

export function Empty({ title, icon: Icon = Inbox, action, children }: EmptyProps) {
  return (
    <div className="empty">
      <Icon />
      <strong>{title}</strong>
      {children && <div className="muted">{children}</div>}
      {action}
    </div>
  );
}

export function ErrorState({ message, onRetry }: { message: string; onRetry?: () => void }) {
  return (
    <div role="alert">
      <Empty
        title="This could not be loaded"
        icon={CircleAlert}
        action={onRetry && <Button onClick={onRetry}>Try again</Button>}
      >
        {message}
      </Empty>
    </div>
  );
}

const NOTICE_ICONS = { bad: CircleAlert, unsure: TriangleAlert, neutral: Info };

/** Silence in its place would look like success. */
const BACK_AGAIN = 'The server is back. Try again, since your last request may not have reached it.';

/** Shows nothing when it has nothing to say. */
export function Notice({ tone = 'neutral', children }: { tone?: keyof typeof NOTICE_ICONS; children: ReactNode }) {
  const Icon = NOTICE_ICONS[tone];
  const serverAnswers = !unanswered.useValue();
  if (!children) return null;
  if (children === NO_ANSWER && serverAnswers) return <Notice>{BACK_AGAIN}</Notice>;
  return (
    <div className={`notice tone-${tone}`} role={tone === 'bad' ? 'alert' : undefined}>
      <Icon />
      <div>{children}</div>
    </div>
  );
}

export function QueryState<Data>({ view, children }: { view: View<Data>; children: (data: Data) => ReactNode }) {
  if (view.error) return <ErrorState message={view.error} onRetry={view.refresh} />;
  return view.data ? children(view.data) : <Loading />;
}
