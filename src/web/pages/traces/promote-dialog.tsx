import { useState } from 'react';
import { Link } from 'react-router';
import type { Json } from '../../../base/json.ts';
import { graphql } from '../../../sdk/graphql.ts';
import { useAction, useView } from '../../api/hooks.ts';
import { useProject } from '../../shell/project.ts';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Checkbox, Form, Select, TextArea, TextField } from '../../ui/form.tsx';
import { Empty, QueryState } from '../../ui/states.tsx';
import { Value } from '../../ui/value.tsx';

export const Targets = graphql(`
  query PromotionTargets($slug: String!) { project(slug: $slug) { datasets(first: 1000) { nodes { id name taskType } } } }
`);
const FromLive = graphql(`
  mutation PromoteInteraction($input: PromoteLiveInteractionsInput!) {
    change: promoteLiveInteractions(input: $input) { created version { number } }
  }
`);
const FromTrace = graphql(`
  mutation PromoteTrace($input: PromoteTracesInput!) { change: promoteTraces(input: $input) { created version { number } } }
`);

/** Few enough characters to leave the form in sight. */
const EXCERPT = 160;

export interface Promotable {
  source: { liveInteractionId: string } | { traceId: string; spanId?: string };
  input: Json;
  answer: Json;
}

type Props = Promotable & { onClose(): void };
type Dataset = { id: string; name: string; taskType: string | null };

export const commaList = (text: string): string[] => text.split(',').flatMap((entry) => entry.trim() || []);

function PromotionForm({ source, input, answer, datasets, onClose }: Props & { datasets: Dataset[] }) {
  const { id: projectId } = useProject();
  const lastUsed = `evalgraph.promote.${projectId}`;
  const [chosenId, choose] = useState(localStorage.getItem(lastUsed));
  const [useAnswer, setUseAnswer] = useState(false);
  const [expected, setExpected] = useState('');
  const [documentIds, setDocumentIds] = useState('');
  const [tags, setTags] = useState('');
  const [outcome, setOutcome] = useState<string>();
  // Asking again would take the reviewed scores out of the queue behind this dialog.
  const fromLive = useAction(FromLive, { refresh: false });
  const fromTrace = useAction(FromTrace, { refresh: false });
  const dataset = datasets.find(({ id }) => id === chosenId) ?? datasets[0];
  const needsDocuments = dataset?.taskType?.startsWith('RAG_');

  async function submit() {
    if (!dataset) return;
    const item = {
      ...(useAnswer ? { useAnswer } : { expectedOutput: expected || null }),
      ...(needsDocuments && { expectedDocIds: commaList(documentIds) }),
      tags: commaList(tags),
    };
    const data = await ('traceId' in source
      ? fromTrace.run({ input: { datasetId: dataset.id, promotions: [{ ...source, ...item }] } })
      : fromLive.run({ input: { datasetId: dataset.id, promotions: [{ ...source, ...item }] } }));
    if (!data) return;
    localStorage.setItem(lastUsed, dataset.id);
    const { created, version } = data.change;
    setOutcome(`${created ? 'Added to' : 'Updated in'} ${dataset.name}, version ${version.number}.`);
  }

  if (outcome) {
    return (
      <div className="row spread">
        <p role="status">{outcome}</p>
        <Button variant="primary" autoFocus onClick={onClose}>
          Done
        </Button>
      </div>
    );
  }
  const { busy, error } = 'traceId' in source ? fromTrace : fromLive;
  const options = datasets.map(({ id, name }) => ({ value: id, label: name }));
  return (
    <Form needs="WRITE" onSubmit={submit} submitLabel="Add to the dataset" busy={busy} error={error}>
      <Value label="Input" value={input} shownAtFirst={EXCERPT} />
      <Value label="Answer in production" value={answer} shownAtFirst={EXCERPT} />
      <Select label="Dataset" value={dataset?.id ?? ''} onChange={choose} options={options} />
      <Checkbox label="That answer is the right one" checked={useAnswer} onChange={setUseAnswer} />
      {!useAnswer && <TextArea label="Expected output" value={expected} onChange={setExpected} autoFocus />}
      {needsDocuments && (
        <TextField
          label="Expected documents"
          hint="The ids that should have been retrieved, with commas between them."
          value={documentIds}
          onChange={setDocumentIds}
          required
        />
      )}
      <TextField label="Tags" hint="With commas between them." value={tags} onChange={setTags} />
    </Form>
  );
}

export function PromoteDialog(props: Props) {
  const { slug, path } = useProject();
  const view = useView(Targets, { slug });
  return (
    <Dialog title="Promote to a test case" onClose={props.onClose}>
      <QueryState view={view}>
        {({ project }) =>
          project?.datasets.nodes.length ? (
            <PromotionForm {...props} datasets={project.datasets.nodes} />
          ) : (
            <Empty title="There is no dataset yet" action={<Link to={`${path}/datasets`}>Make one</Link>} />
          )
        }
      </QueryState>
    </Dialog>
  );
}

export function PromoteButton({ label = 'Promote', ...promotable }: Promotable & { label?: string }) {
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button needs="WRITE" onClick={() => setOpen(true)}>
        {label}
      </Button>
      {open && <PromoteDialog {...promotable} onClose={() => setOpen(false)} />}
    </>
  );
}
