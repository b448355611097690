import { graphql } from '../../../sdk/graphql.ts';
import { usePages } from '../../api/paging.ts';
import { PageHeader } from '../../ui/page.tsx';
import { ActivityLog, useActivityFilter } from './activity-log.tsx';
import { EntryFields } from './entry.tsx';

const ServerActivity = graphql(
  `query ServerActivity($filter: ActivityFilter, $after: String, $first: Int = 100) {
    activity(filter: $filter, first: $first, after: $after) {
      totalCount pageInfo { hasNextPage endCursor } nodes { ...ActivityFields }
    }
  }`,
  [EntryFields],
);

export function ServerActivityPage() {
  const pages = usePages(ServerActivity, { filter: useActivityFilter() }, (data) => data.activity);
  return (
    <>
      <PageHeader
        title="Activity"
        description="The whole server’s log, with its people, its keys and the projects that have been deleted."
        operation={pages.operation}
      />
      <ActivityLog pages={pages} withProjects />
    </>
  );
}
