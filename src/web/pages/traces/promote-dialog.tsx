import { useState } from 'react';
import { Link } from 'react-router';
import type { Json } from '../../../base/json.ts';
import { graphql, type ResultOf } from '../../../sdk/graphql.ts';
import { useAction, useView } from '../../api/hooks.ts';
import { useProject } from '../../shell/project.ts';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Checkbox, Form, TextArea, TextField } from '../../ui/form.tsx';
import { commaList } from '../../ui/format.ts';
import { Empty, Loading, Notice, QueryState } from '../../ui/states.tsx';
import { Value } from '../../ui/value.tsx';
import { itemPath } from '../datasets/dataset.ts';
import { ExistingCase, ExistingFields } from '../datasets/existing-case.tsx';
import { Promoted, useTargetDataset } from '../datasets/target-dataset.tsx';

const Source = graphql(
  `query PromotionSource($slug: String!, $traceId: String, $spanId: String, $liveInteractionId: ID) {
    project(slug: $slug) {
      promotionSource(traceId: $traceId, spanId: $spanId, liveInteractionId: $liveInteractionId) {
        key input inputWithHistory hasHistory items { ...ExistingFields }
      }
    }
  }`,
  [ExistingFields],
);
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
type Found = NonNullable<NonNullable<ResultOf<typeof Source>['project']>['promotionSource']>;

function PromotionForm({ source, input, answer, found, onClose }: Props & { found: Found }) {
  const { id: projectId, path } = useProject();
  const lastUsed = `evalgraph.promote.${projectId}`;
  const target = useTargetDataset({ suggested: found.items[0]?.dataset.id ?? localStorage.getItem(lastUsed) });
  const [useAnswer, setUseAnswer] = useState(false);
  const [wantsHistory, setWantsHistory] = useState(true);
  const [expected, setExpected] = useState('');
  const [documentIds, setDocumentIds] = useState('');
  const [tags, setTags] = useState('');
  const [change, setChange] = useState<ResultOf<typeof FromTrace>['change']>();
  // Asking again would take the reviewed scores out of the queue behind this dialog.
  const fromLive = useAction(FromLive, { refresh: false });
  const fromTrace = useAction(FromTrace, { refresh: false });
  const { dataset } = target;
  const needsDocuments = dataset?.taskType?.startsWith('RAG_');
  const takesHistory = dataset?.taskType !== 'RAG_QA';
  const withHistory = wantsHistory && takesHistory;
  const isThere = found.items.some((item) => item.dataset.id === dataset?.id);

  async function submit() {
    const datasetId = await target.ensure();
    if (!datasetId) return;
    const item = {
      ...(useAnswer ? { useAnswer } : { expectedOutput: expected || null }),
      ...(needsDocuments && { expectedDocIds: commaList(documentIds) }),
      tags: commaList(tags),
    };
    // A colleague may have promoted it since this dialog opened.
    const options = { datasetId, withHistory, keepExisting: true };
    const data = await ('traceId' in source
      ? fromTrace.run({ input: { ...options, promotions: [{ ...source, ...item }] } })
      : fromLive.run({ input: { ...options, promotions: [{ ...source, ...item }] } }));
    if (!data) return;
    localStorage.setItem(lastUsed, datasetId);
    setChange(data.change);
  }

  const link = dataset && <Link to={itemPath(path, dataset.id, found.key)}>Open the test case</Link>;
  if (change?.created) {
    return (
      <Promoted onClose={onClose}>
        Added to {dataset?.name}, version {change.version.number}. {link}
      </Promoted>
    );
  }
  if (!target.isLoaded && !target.error) return <Loading />;
  const { error } = 'traceId' in source ? fromTrace : fromLive;
  return (
    <Form
      needs="WRITE"
      onSubmit={submit}
      submitLabel="Add to the dataset"
      error={target.error ?? error}
      disabled={isThere}
    >
      {found.items.map((item) => (
        <ExistingCase key={item.dataset.id + item.key} item={item} />
      ))}
      {target.control}
      {isThere ? (
        <small>Open the test case to change it, or choose another dataset.</small>
      ) : (
        <>
          <Value
            label="Input"
            value={(withHistory && found.inputWithHistory) || (found.input ?? input)}
            shownAtFirst={EXCERPT}
          />
          {takesHistory && found.inputWithHistory !== null && (
            <Checkbox label="Keep the earlier turns of the chat" checked={wantsHistory} onChange={setWantsHistory} />
          )}
          <Notice tone="unsure">
            {!takesHistory &&
              (found.hasHistory || found.inputWithHistory !== null) &&
              'This dataset holds single questions, so the earlier turns of the chat are left out.'}
          </Notice>
          <Value label="Answer in production" value={answer} shownAtFirst={EXCERPT} />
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
        </>
      )}
      <Notice tone="unsure">{change && <>Someone has just promoted this, so nothing was changed. {link}</>}</Notice>
    </Form>
  );
}

export function PromoteDialog(props: Props) {
  const view = useView(Source, { slug: useProject().slug, ...props.source });
  return (
    <Dialog title="Promote to a test case" onClose={props.onClose}>
      <QueryState view={view}>
        {({ project }) =>
          project?.promotionSource ? (
            <PromotionForm {...props} found={project.promotionSource} />
          ) : (
            <Empty title="This has been deleted" />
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
