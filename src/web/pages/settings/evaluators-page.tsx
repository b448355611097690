import { useState } from 'react';
import { Link } from 'react-router';
import { counted } from '../../../base/words.ts';
import { graphql } from '../../../sdk/graphql.ts';
import { useView } from '../../api/hooks.ts';
import { usePages } from '../../api/paging.ts';
import { useProject } from '../../shell/project.ts';
import { UNKNOWN } from '../../ui/format.ts';
import { Ago } from '../../ui/page.tsx';
import { Empty, Notice } from '../../ui/states.tsx';
import { Table } from '../../ui/table.tsx';
import { EvaluatorDialog, EvaluatorFields, NewEvaluator } from './evaluator-dialog.tsx';
import { configSummary } from './metric-form.tsx';
import { ProblemBadge } from './problems.tsx';
import { SettingsPage } from './settings-page.tsx';
import { useOpenVersion, useVersionFilter } from './version-guard.tsx';

const Evaluators = graphql(
  `query Evaluators($slug: String!, $filter: VersionedFilter, $after: String) {
    project(slug: $slug) {
      evaluators(filter: $filter, after: $after) { pageInfo { hasNextPage endCursor } nodes { ...EvaluatorFields } }
    }
  }`,
  [EvaluatorFields],
);
const Problems = graphql('query PluginProblems { pluginProblems { file } }');

export function EvaluatorsPage() {
  const { slug, path } = useProject();
  const { filter, checkbox } = useVersionFilter();
  const pages = usePages(Evaluators, { slug, filter }, (data) => data.project?.evaluators);
  const problems = useView(Problems, {}).data?.pluginProblems.length ?? 0;
  const [creating, setCreating] = useState(false);
  const [opened, open] = useOpenVersion('evaluator');
  return (
    <SettingsPage
      noun="evaluator"
      about="A way of scoring, under the name that its metric takes. A version never changes."
      operation={pages.operation}
      onNew={() => setCreating(true)}
    >
      <Notice tone="unsure">
        {problems > 0 && (
          <>
            This server’s plugins have <Link to={`${path}/settings/plugins`}>{counted(problems, 'problem')}</Link>.
          </>
        )}
      </Notice>
      {checkbox}
      <Table
        label="Evaluators"
        pages={pages}
        rowKey={({ id }) => id}
        onOpen={(saved) => open(saved)}
        columns={[
          { header: 'Name', cell: ({ name }) => <strong>{name}</strong> },
          { header: 'Version', width: 80, numeric: true, cell: ({ version }) => version },
          { header: 'Kind', cell: ({ kind }) => kind },
          {
            header: 'Config',
            width: '2fr',
            cell: ({ config, problem }) => (
              <>
                <ProblemBadge problem={problem} /> <code>{configSummary(config)}</code>
              </>
            ),
          },
          { header: 'Threshold', width: 95, numeric: true, cell: ({ threshold }) => threshold ?? UNKNOWN },
          { header: 'Saved', width: 120, cell: ({ createdAt }) => <Ago time={createdAt} /> },
        ]}
        empty={<Empty title="No evaluators yet">Start from a built-in kind, or from a plugin of your own.</Empty>}
      />
      {creating && <NewEvaluator onClose={() => setCreating(false)} />}
      {opened && <EvaluatorDialog key={`${opened.name}@${opened.version}`} {...opened} onClose={() => open(null)} />}
    </SettingsPage>
  );
}
