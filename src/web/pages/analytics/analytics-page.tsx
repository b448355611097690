import { ChartNoAxesCombined } from 'lucide-react';
import { graphql } from '../../../sdk/graphql.ts';
import { useParam, useView } from '../../api/hooks.ts';
import { useProject } from '../../shell/project.ts';
import { Select } from '../../ui/form.tsx';
import { Empty, QueryState } from '../../ui/states.tsx';
import { AnalyticsHeader, useRangedFilter } from './analytics-header.tsx';
import { Charts } from './charts.tsx';
import { timeZone, useDateRange } from './date-range.tsx';
import { GROUP_FIELDS } from './figures.ts';
import { GroupTable } from './group-table.tsx';

const Traffic = graphql(`
  query Traffic($slug: String!, $filter: TraceFilter, $unit: TraceField!, $timeZone: String!) {
    project(slug: $slug) {
      whole: traceGroups(by: [], filter: $filter, first: 1) { nodes { ${GROUP_FIELDS} } }
      periods: traceGroups(by: [{ field: $unit }], filter: $filter, timeZone: $timeZone, first: 1000) { nodes { ${GROUP_FIELDS} } }
    }
  }
`);

export function AnalyticsPage() {
  const { slug } = useProject();
  const view = useView(Traffic, { slug, filter: useRangedFilter(), unit: useDateRange().unit, timeZone });
  const [chosen, choose] = useParam('chart');
  return (
    <>
      <AnalyticsHeader operation={view.operation} />
      <QueryState view={view}>
        {({ project }) => {
          const [whole] = project?.whole.nodes ?? [];
          if (!project || !whole)
            return (
              <Empty title="No traces in this range" icon={ChartNoAxesCombined}>
                Choose other dates, or fewer filters.
              </Empty>
            );
          const names = whole.scores.toSorted((a, b) => b.count - a.count).map(({ name }) => name);
          const score = names.includes(chosen) ? chosen : names[0];
          return (
            <>
              <Charts whole={whole} periods={project.periods.nodes} score={score} />
              <div className="row spread">
                <h2>Groups</h2>
                {score && <Select inline label="Score" value={score} options={names} onChange={choose} />}
              </div>
              <GroupTable score={score} />
            </>
          );
        }}
      </QueryState>
    </>
  );
}
