import { graphql } from '../../../sdk/graphql.ts';
import { usePages } from '../../api/paging.ts';
import { useProject } from '../../shell/project.ts';
import { PageHeader } from '../../ui/page.tsx';
import { ActivityLog, useActivityFilter } from './activity-log.tsx';
import { EntryFields } from './entry.tsx';

const ProjectActivity = graphql(
  `query ProjectActivity($slug: String!, $filter: ActivityFilter, $after: String, $first: Int = 100) {
    project(slug: $slug) {
      activity(filter: $filter, first: $first, after: $after) {
        totalCount pageInfo { hasNextPage endCursor } nodes { ...ActivityFields }
      }
    }
  }`,
  [EntryFields],
);

export function ActivityPage() {
  const variables = { slug: useProject().slug, filter: useActivityFilter() };
  const pages = usePages(ProjectActivity, variables, (data) => data.project?.activity);
  return (
    <>
      <PageHeader
        title="Activity"
        description="Who changed, moved, promoted or deleted what. Open an entry to see its before and after."
        operation={pages.operation}
      />
      <ActivityLog pages={pages} />
    </>
  );
}
