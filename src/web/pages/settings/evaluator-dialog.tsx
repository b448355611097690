import { useState } from 'react';
import { graphql, type ResultOf } from '../../../sdk/graphql.ts';
import { useAction, useView } from '../../api/hooks.ts';
import { useProject } from '../../shell/project.ts';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { TextField } from '../../ui/form.tsx';
import { RemoveButton } from '../../ui/remove-button.tsx';
import { Empty, Notice, QueryState } from '../../ui/states.tsx';
import { type EditedMetric, MetricForm } from './metric-form.tsx';
import { TryDialog } from './try-dialog.tsx';
import { useAsOpened, useVersionGuard } from './version-guard.tsx';

export const EvaluatorFields = graphql(
  'fragment EvaluatorFields on Evaluator { id name version kind config threshold description problem createdAt }',
);
const Versions = graphql(
  `query EvaluatorVersions($slug: String!, $name: String!, $version: Int) {
    project(slug: $slug) {
      opened: evaluator(name: $name, version: $version) { ...EvaluatorFields }
      latest: evaluator(name: $name) { ...EvaluatorFields }
    }
  }`,
  [EvaluatorFields],
);
const Save = graphql('mutation SaveEvaluator($input: CreateEvaluatorInput!) { createEvaluator(input: $input) { id } }');
const Delete = graphql('mutation DeleteEvaluator($id: ID!) { deleteEvaluator(id: $id) { deletedId } }');

type Evaluator = ResultOf<typeof EvaluatorFields>;

const titleOf = ({ name, version }: Evaluator): string => `${name}, version ${version}`;
const contentOf = ({ kind, config, threshold }: Evaluator) => ({ kind, config, threshold });

interface EvaluatorFormProps {
  evaluator?: Evaluator;
  latest?: Evaluator | null;
  onRefused?(): void;
  onClose(): void;
}

function EvaluatorForm({ evaluator, latest, onRefused, onClose }: EvaluatorFormProps) {
  const { id: projectId } = useProject();
  const [description, setDescription] = useState(evaluator?.description ?? '');
  const [trying, setTrying] = useState(false);
  const save = useAction(Save);
  const { guard, notice } = useVersionGuard(evaluator, latest, contentOf);
  async function submit(metric: EditedMetric) {
    // The server reuses a version that scores alike, which would drop a new description.
    const reuse = description === (latest?.description ?? '');
    if (await save.run({ input: { ...metric, projectId, description: description || null, reuse, ...guard } }))
      onClose();
    else onRefused?.();
  }
  const actions = evaluator && (
    <>
      <RemoveButton mutation={Delete} id={evaluator.id} what={titleOf(evaluator)} onDone={onClose} />
      {!evaluator.problem && (
        <Button needs="WRITE" onClick={() => setTrying(true)}>
          Try this version
        </Button>
      )}
    </>
  );
  return (
    <>
      <Notice tone="unsure">{evaluator?.problem}</Notice>
      <MetricForm
        initial={evaluator}
        submitLabel={evaluator ? 'Save as the next version' : 'Create evaluator'}
        action={save}
        actions={actions}
        onSubmit={submit}
      >
        <TextField label="Description" value={description} onChange={setDescription} />
        {notice}
      </MetricForm>
      {trying && <TryDialog initial={evaluator} onClose={() => setTrying(false)} />}
    </>
  );
}

export function NewEvaluator({ onClose }: { onClose(): void }) {
  return (
    <Dialog title="New evaluator" onClose={onClose}>
      <EvaluatorForm onClose={onClose} />
    </Dialog>
  );
}

export function EvaluatorDialog({ name, version, onClose }: { name: string; version: number | null; onClose(): void }) {
  const view = useView(Versions, { slug: useProject().slug, name, version });
  const evaluator = useAsOpened(view.data?.project?.opened);
  return (
    <Dialog title={evaluator ? titleOf(evaluator) : name} onClose={onClose}>
      <QueryState view={view}>
        {({ project }) =>
          evaluator ? (
            <EvaluatorForm evaluator={evaluator} latest={project?.latest} onRefused={view.refresh} onClose={onClose} />
          ) : (
            <Empty title="There is no such evaluator">It may have been deleted.</Empty>
          )
        }
      </QueryState>
    </Dialog>
  );
}
