import { useState } from 'react';
import { graphql } from '../../../sdk/graphql.ts';
import { useAction, useView } from '../../api/hooks.ts';
import { usePages } from '../../api/paging.ts';
import { useProject } from '../../shell/project.ts';
import { Dialog } from '../../ui/dialog.tsx';
import { UNKNOWN } from '../../ui/format.ts';
import { Ago } from '../../ui/page.tsx';
import { RemoveButton } from '../../ui/remove-button.tsx';
import { Empty, Notice } from '../../ui/states.tsx';
import { Table } from '../../ui/table.tsx';
import { configSummary, type Metric, MetricForm } from './metric-form.tsx';
import { SettingsPage } from './settings-page.tsx';

const Evaluators = graphql(`
  query Evaluators($slug: String!, $after: String) {
    project(slug: $slug) {
      evaluators(after: $after) {
        pageInfo { hasNextPage endCursor }
        nodes { id name version kind config threshold description createdAt }
      }
    }
  }
`);
const Problems = graphql('query PluginProblems { pluginProblems { file message } }');
const Save = graphql('mutation SaveEvaluator($input: CreateEvaluatorInput!) { createEvaluator(input: $input) { id } }');
const Delete = graphql('mutation DeleteEvaluator($id: ID!) { deleteEvaluator(id: $id) { deletedId } }');

type Evaluator = Metric & { id: string; version: number; description: string | null };

function EvaluatorDialog({ evaluator, onClose }: { evaluator?: Evaluator; onClose(): void }) {
  const { id: projectId } = useProject();
  const save = useAction(Save);
  const title = evaluator ? `${evaluator.name}, version ${evaluator.version}` : 'New evaluator';
  return (
    <Dialog title={title} onClose={onClose}>
      <MetricForm
        initial={evaluator}
        submitLabel={evaluator ? 'Save as the next version' : 'Create evaluator'}
        action={save}
        actions={evaluator && <RemoveButton mutation={Delete} id={evaluator.id} what={title} onDone={onClose} />}
        onSubmit={async (metric) => {
          const input = { ...metric, projectId, description: evaluator?.description, reuse: true };
          if (await save.run({ input })) onClose();
        }}
      />
    </Dialog>
  );
}

export function EvaluatorsPage() {
  const pages = usePages(Evaluators, { slug: useProject().slug }, (data) => data.project?.evaluators);
  const problems = useView(Problems, {}).data?.pluginProblems;
  const [open, setOpen] = useState<{ evaluator?: Evaluator }>();
  return (
    <SettingsPage
      noun="evaluator"
      about="A way of scoring, under the name that its metric takes. A version never changes."
      operation={pages.operation}
      onNew={() => setOpen({})}
    >
      <Notice tone="unsure">
        {problems?.map(({ file, message }) => `${file} did not load: ${message}`).join('\n')}
      </Notice>
      <Table
        label="Evaluators"
        pages={pages}
        rowKey={({ id }) => id}
        onOpen={(evaluator) => setOpen({ evaluator })}
        columns={[
          { header: 'Name', cell: ({ name }) => <strong>{name}</strong> },
          { header: 'Version', width: 80, numeric: true, cell: ({ version }) => version },
          { header: 'Kind', cell: ({ kind }) => kind },
          { header: 'Config', width: '3fr', cell: ({ config }) => <code>{configSummary(config)}</code> },
          { header: 'Threshold', width: 95, numeric: true, cell: ({ threshold }) => threshold ?? UNKNOWN },
          { header: 'Saved', width: 120, cell: ({ createdAt }) => <Ago time={createdAt} /> },
        ]}
        empty={<Empty title="No evaluators yet">Start from a built-in kind, or from a plugin of your own.</Empty>}
      />
      {open && <EvaluatorDialog {...open} onClose={() => setOpen(undefined)} />}
    </SettingsPage>
  );
}
