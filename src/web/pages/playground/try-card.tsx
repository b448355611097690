import { useEffect, useState } from 'react';
import type { PromptMessage } from '../../../base/prompt.ts';
import { graphql, type ResultOf } from '../../../sdk/graphql.ts';
import { TYPING_PAUSE_MS } from '../../api/dry-run.ts';
import { useAction, useParam, useView } from '../../api/hooks.ts';
import { Form, SearchField, Select } from '../../ui/form.tsx';
import { formatCost, formatCount, formatDuration, oneLine, sentenceCase } from '../../ui/format.ts';
import { Card, Facts } from '../../ui/page.tsx';
import { Notice } from '../../ui/states.tsx';
import { Value } from '../../ui/value.tsx';
import type { Dataset } from './dataset.ts';
import { contentOf, type Draft, written } from './draft.ts';

const Items = graphql(`
  query PlaygroundItems($id: ID!, $search: String) {
    node(id: $id) {
      __typename
      ... on Dataset { version { items(first: 50, filter: { search: $search }) { nodes { key input expectedOutput } } } }
    }
  }
`);
const Preview = graphql(`
  query PromptPreview($id: ID!, $key: String!, $prompt: JSON!) {
    node(id: $id) { __typename ... on Dataset { version { item(key: $key) { promptMessages(prompt: $prompt) { role content } } } } }
  }
`);
const Try = graphql(`
  mutation TryPrompt($input: TryPromptInput!) {
    tryPrompt(input: $input) { model output reasoning warnings inputTokens outputTokens costUsd latencyMs }
  }
`);

/** The messages as the server would send them. The last answer stays in view while the next is fetched. */
function FilledMessages({ id, itemKey, messages }: { id: string; itemKey: string; messages: PromptMessage[] }) {
  const [settled, settle] = useState(messages);
  useEffect(() => {
    const timer = setTimeout(() => settle(messages), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [messages]);
  const { data, error } = useView(Preview, { id, key: itemKey, prompt: { messages: written(settled) } });
  const fetched = data?.node?.__typename === 'Dataset' ? data.node.version?.item?.promptMessages : undefined;
  const [filled, keep] = useState(fetched);
  if (fetched && fetched !== filled) keep(fetched);
  if (error) return <Notice tone="unsure">{error}</Notice>;
  return filled?.map(({ role, content }, at) => (
    // biome-ignore lint/suspicious/noArrayIndexKey: a message is known only by its place.
    <Value key={at} label={sentenceCase(role)} value={content} shownAtFirst={400} />
  ));
}

function Answer({ tried, outdated }: { tried: ResultOf<typeof Try>['tryPrompt']; outdated: boolean }) {
  const { model, output, reasoning, warnings, inputTokens, outputTokens, costUsd, latencyMs } = tried;
  return (
    <section className="stack" aria-label="Answer" aria-live="polite">
      {reasoning && <Value label="Reasoning" value={reasoning} shownAtFirst={300} />}
      <Value label={outdated ? 'Answer, from before your last edit' : 'Answer'} value={output} />
      <Notice tone="unsure">{warnings.join('\n')}</Notice>
      <Facts
        facts={{
          Model: model,
          Latency: formatDuration(latencyMs),
          Tokens: `${formatCount(inputTokens)} in, ${formatCount(outputTokens)} out`,
          Cost: costUsd === null ? 'Not known' : formatCost(costUsd),
        }}
      />
    </section>
  );
}

export function TryCard({ dataset: { id }, draft }: { dataset: Dataset; draft: Draft }) {
  const [search, setSearch] = useState('');
  const [asked, setKey] = useParam('try');
  const { node } = useView(Items, { id, search: search || null }).data ?? {};
  const items = node?.__typename === 'Dataset' ? node.version?.items.nodes : undefined;
  const item = items?.find(({ key }) => key === asked) ?? items?.[0];
  const { run, busy, error } = useAction(Try, { refresh: false });
  const [last, setLast] = useState<{ key: string; draft: Draft; tried?: ResultOf<typeof Try>['tryPrompt'] }>();
  async function submit() {
    if (!item) return;
    setLast({ key: item.key, draft });
    const data = await run({ input: { datasetId: id, itemKey: item.key, ...contentOf(draft) } });
    if (data) setLast({ key: item.key, draft, tried: data.tryPrompt });
  }
  const shown = last?.key === item?.key ? last : undefined;
  const outdated = shown?.draft !== draft;
  return (
    <Card title="Try it on one item" actions={<SearchField label="Find an item" value={search} onChange={setSearch} />}>
      <Select
        label="Item"
        value={item?.key ?? ''}
        onChange={setKey}
        options={
          items?.map(({ key, input }) => ({ value: key, label: `${key}: ${oneLine(input).slice(0, 70)}` })) ?? []
        }
      />
      <Notice>{items?.length === 0 && 'No item matches.'}</Notice>
      {item && <FilledMessages id={id} itemKey={item.key} messages={draft.messages} />}
      {item?.expectedOutput != null && <Value label="Expected" value={item.expectedOutput} shownAtFirst={400} />}
      <Form
        needs="WRITE"
        keepsDraft
        onSubmit={submit}
        submitLabel="Try"
        busy={busy}
        error={outdated ? undefined : error}
        disabled={!item || !draft.model}
        actions={!draft.model && <small>Name a model first.</small>}
      />
      {shown?.tried && <Answer tried={shown.tried} outdated={outdated} />}
    </Card>
  );
}
