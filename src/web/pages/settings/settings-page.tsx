import { Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { type Scope, useCan } from '../../api/access.ts';
import type { Operation } from '../../api/hooks.ts';
import { useProject } from '../../shell/project.ts';
import { Button } from '../../ui/button.tsx';
import { PageHeader } from '../../ui/page.tsx';
import { SectionTabs } from '../../ui/section-tabs.tsx';

const TABS = {
  '/evaluators': 'Evaluators',
  '/plugins': 'Plugins',
  '/metrics-sets': 'Metrics sets',
  '/app-configs': 'App configs',
  '/policies': 'Policies',
  '/live-rules': 'Live rules',
  '/members': 'Members',
  '/project': 'Project',
};
const ADMIN_TABS = { ...TABS, '/keys': 'API keys' };

interface SettingsPageProps {
  /** What the page lists, in the singular. */
  noun: string;
  about: string;
  operation: Operation;
  /** What it takes to make one. */
  needs?: Scope;
  onNew?(): void;
  children: ReactNode;
}

export function SettingsPage({ noun, about, operation, needs = 'WRITE', onNew, children }: SettingsPageProps) {
  const can = useCan();
  return (
    <>
      <PageHeader title="Settings" operation={operation} />
      <SectionTabs label="Settings" base={`${useProject().path}/settings`} tabs={can('ADMIN') ? ADMIN_TABS : TABS} />
      <div className="row spread">
        <p className="muted">{about}</p>
        {onNew && (
          <Button variant="primary" needs={needs} icon={Plus} onClick={onNew}>
            New {noun}
          </Button>
        )}
      </div>
      {children}
    </>
  );
}
