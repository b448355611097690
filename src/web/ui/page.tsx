import { Braces } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { graphiqlUrl } from '../api/graphiql.ts';
import type { Operation } from '../api/hooks.ts';
import { returnTo } from '../api/places.ts';
import { formatAgo, formatTime } from './format.ts';

interface PageHeaderProps {
  title: string;
  parent?: { to: string; label: string };
  description?: ReactNode;
  /** The `operation` of useView or usePages. */
  operation?: Operation;
  /** The page's action buttons. */
  children?: ReactNode;
}

export function PageHeader({ title, parent, description, operation, children }: PageHeaderProps) {
  return (
    <div className="page-header">
      <title>{`${title} · Evalgraph`}</title>
      <div>
        <div className="page-title">
          {parent && <Link {...returnTo(parent.to)}>{parent.label}</Link>}
          <h1>{title}</h1>
        </div>
        {description && <div className="muted row">{description}</div>}
      </div>
      <div className="row">
        {operation && (
          <a className="button ghost" href={graphiqlUrl(operation)} target="_blank" rel="noreferrer">
            <Braces /> Open in GraphiQL
          </a>
        )}
        {children}
      </div>
    </div>
  );
}

export function Card({ title, actions, children }: { title: string; actions?: ReactNode; children: ReactNode }) {
  return (
    <section className="card stack">
      <div className="row spread">
        <h2>{title}</h2>
        {actions && <div className="row">{actions}</div>}
      </div>
      {children}
    </section>
  );
}

/** Labelled figures in a row. Those without a value are left out. */
export function Facts({ facts }: { facts: Record<string, ReactNode> }) {
  return (
    <dl className="facts">
      {Object.entries(facts)
        .filter(([, value]) => value != null && value !== false)
        .map(([label, value]) => (
          <div key={label}>
            <dt>{label}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}

export function Ago({ time }: { time: string }) {
  return (
    <time dateTime={time} title={formatTime(time)}>
      {formatAgo(time)}
    </time>
  );
}
