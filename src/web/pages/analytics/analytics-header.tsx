import './analytics.css';
import { refreshViews } from '../../api/connection.ts';
import type { Operation } from '../../api/hooks.ts';
import { useProject } from '../../shell/project.ts';
import { PageHeader } from '../../ui/page.tsx';
import { SectionTabs } from '../../ui/section-tabs.tsx';
import { SearchIndexNotice } from '../traces/search-index.tsx';
import { TraceFilterBar, useTraceFilter } from '../traces/trace-filter.tsx';
import { DateRangeFields, timeZone, useDateRange } from './date-range.tsx';

const TABS = { '': 'Traffic', '/releases': 'Compare releases' };

/** The traces page's filter, within the range of dates. */
export function useRangedFilter() {
  const { from, to } = useDateRange();
  return { ...useTraceFilter().filter, from: from.toISOString(), to: to.toISOString() };
}

export function AnalyticsHeader({ operation, byOutcome }: { operation: Operation; byOutcome?: boolean }) {
  const { search } = useTraceFilter().filter;
  return (
    <>
      <PageHeader title="Analytics" description={`Times are those of ${timeZone}.`} operation={operation} />
      <SectionTabs label="Analytics" base={`${useProject().path}/analytics`} tabs={TABS} />
      <TraceFilterBar time={<DateRangeFields />} byOutcome={byOutcome} />
      {search && <SearchIndexNotice onCaughtUp={refreshViews} />}
    </>
  );
}
