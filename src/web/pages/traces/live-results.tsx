import { useState } from 'react';
import { graphql, type ResultOf, type SchemaType } from '../../../sdk/graphql.ts';
import { useAction, useView } from '../../api/hooks.ts';
import { useProject } from '../../shell/project.ts';
import { StatusBadge } from '../../ui/badge.tsx';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Checkbox, Form, Select } from '../../ui/form.tsx';

export const LiveResultFields = graphql('fragment LiveResultFields on LiveResult { name status explanation }');

/** Errors come first, since they are the ones that somebody must act on. */
export function ErrorsAndSkips({ results }: { results: ResultOf<typeof LiveResultFields>[] }) {
  const unscored = ['ERROR', 'SKIPPED'].flatMap((wanted) => results.filter(({ status }) => status === wanted));
  if (unscored.length === 0) return null;
  return (
    <ul className="plain-list" aria-label="Errors and skips">
      {unscored.map(({ name, status, explanation }) => (
        <li key={name}>
          <p className={status === 'SKIPPED' ? 'muted' : undefined}>
            <StatusBadge status={status} /> <strong>{name}</strong> <span className="line-breaks">{explanation}</span>
          </p>
        </li>
      ))}
    </ul>
  );
}

const Sets = graphql(`
  query SetsToScoreWith($slug: String!) {
    project(slug: $slug) { metricsSets(filter: { latest: true }, first: 1000) { nodes { value: id label } } }
  }
`);
const ScoreLive = graphql('mutation ScoreLive($input: ScoreLiveInput!) { scoreLive(input: $input) { id } }');

interface ScoreProps {
  label: string;
  subjects: Pick<SchemaType<'ScoreLiveInput'>, 'traceIds' | 'spans' | 'sessionIds' | 'interactionIds'>;
}

function ScoreDialog({ label, subjects, onClose }: ScoreProps & { onClose(): void }) {
  const { id: projectId, slug } = useProject();
  const sets = useView(Sets, { slug }).data?.project?.metricsSets.nodes ?? [];
  const [setId, setSetId] = useState('');
  const [bypassCache, setBypassCache] = useState(false);
  const { run, busy, error } = useAction(ScoreLive);
  async function submit() {
    if (await run({ input: { projectId, metricsSetId: setId || null, bypassCache, ...subjects } })) onClose();
  }
  return (
    <Dialog title={label} description="The new results replace those of any earlier scoring." onClose={onClose}>
      <Form needs="WRITE" onSubmit={submit} submitLabel="Start scoring" busy={busy} error={error}>
        <Select
          label="Metrics set"
          value={setId}
          onChange={setSetId}
          options={[{ value: '', label: 'As last time, or the project’s default' }, ...sets]}
        />
        <Checkbox label="Ask judges again, ignoring cached replies" checked={bypassCache} onChange={setBypassCache} />
      </Form>
    </Dialog>
  );
}

export function ScoreButton(props: ScoreProps) {
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button needs="WRITE" onClick={() => setOpen(true)}>
        {props.label}
      </Button>
      {open && <ScoreDialog {...props} onClose={() => setOpen(false)} />}
    </>
  );
}
