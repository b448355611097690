import '../traces/traces.css';
import './live.css';
import type { Operation } from '../../api/hooks.ts';
import { useProject } from '../../shell/project.ts';
import { PageHeader } from '../../ui/page.tsx';
import { SectionTabs } from '../../ui/section-tabs.tsx';
import { SpendToday } from './spend-today.tsx';

const TABS = {
  '': 'Queue',
  '/interactions': 'Interactions',
  '/reviews': 'My reviews',
  '/calibration': 'Calibration and audits',
};

export function LiveHeader({ operation }: { operation: Operation }) {
  return (
    <>
      <PageHeader title="Live review" operation={operation} />
      <SectionTabs label="Live review" base={`${useProject().path}/live`} tabs={TABS} />
      <SpendToday />
    </>
  );
}
