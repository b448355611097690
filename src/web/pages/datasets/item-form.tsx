import { useState } from 'react';
import type { Json } from '../../../base/json.ts';
import { graphql } from '../../../sdk/graphql.ts';
import { useAction } from '../../api/hooks.ts';
import { Button } from '../../ui/button.tsx';
import { Checkbox, Form, parseJsonField, TextArea, TextField } from '../../ui/form.tsx';
import { asText } from '../../ui/format.ts';
import { Notice } from '../../ui/states.tsx';
import { type Dataset, type Item, latestVersion } from './dataset.ts';

const SaveItem = graphql(
  `mutation SaveItem($input: UpsertDatasetItemsInput!) { upsertDatasetItems(input: $input) { forked } }`,
);

/** A field that holds text or any other JSON. The text "18" and the number 18 must both survive an edit. */
function useJsonField(label: string, initial: Json = null) {
  const [text, setText] = useState(asText(initial));
  const [isJson, setIsJson] = useState(initial !== null && typeof initial !== 'string');
  return {
    read: (): Json => (isJson ? parseJsonField(label, text) : text || (initial === '' ? '' : null)),
    control: (
      <div className="value">
        <TextArea label={label} className={isJson ? 'mono' : undefined} value={text} onChange={setText} />
        <Checkbox label={<small>{label} is JSON</small>} checked={isJson} onChange={setIsJson} />
      </div>
    ),
  };
}

interface ItemFormProps {
  dataset: Dataset;
  item?: Item & { contentHash: string; sourceTraceId: string | null; sourceSpanId: string | null };
  onDone(): void;
}

export function ItemForm({ dataset, item, onDone }: ItemFormProps) {
  const [key, setKey] = useState(item?.key ?? '');
  // This stays as it was when the form opened, though the view behind it may be refreshed.
  const [expectedContentHash] = useState(item?.contentHash);
  const input = useJsonField('Input', item?.input);
  const expected = useJsonField('Expected output', item?.expectedOutput);
  const context = useJsonField('Context', item?.context);
  const [metadata, setMetadata] = useState(asText(item?.metadata));
  const [tags, setTags] = useState(item?.tags.join('\n') ?? '');
  const [weight, setWeight] = useState(String(item?.weight ?? 1));
  const { run, busy, error } = useAction(SaveItem);
  const version = latestVersion(dataset);

  async function submit() {
    const draft = {
      key: key || null,
      input: input.read(),
      expectedOutput: expected.read(),
      context: context.read(),
      metadata: parseJsonField('Metadata', metadata),
      tags: tags.split('\n').flatMap((tag) => tag.trim() || []),
      weight: Number(weight),
      expectedContentHash,
      // A write replaces the item whole.
      evalType: item?.evalType,
      sourceTraceId: item?.sourceTraceId,
      sourceSpanId: item?.sourceSpanId,
    };
    if (await run({ input: { datasetId: dataset.id, expectedVersion: version, items: [draft] } })) onDone();
  }
  return (
    <Form
      needs="WRITE"
      onSubmit={submit}
      submitLabel="Save item"
      busy={busy}
      error={error}
      actions={<Button onClick={onDone}>Cancel</Button>}
    >
      <Notice>
        {dataset.versions.nodes[0]?.frozen &&
          `An experiment uses version ${version}, so saving makes version ${version + 1}.`}
      </Notice>
      {!item && (
        <TextField
          label="Key"
          hint="Made from the input if left empty. An item that has this key is replaced."
          value={key}
          onChange={setKey}
        />
      )}
      {input.control}
      {expected.control}
      {context.control}
      <TextArea label="Metadata" hint="A JSON object" className="mono" value={metadata} onChange={setMetadata} />
      <div className="halves">
        <TextArea label="Tags" hint="One a line" rows={2} value={tags} onChange={setTags} />
        <TextField label="Weight" type="number" min={0} step="any" required value={weight} onChange={setWeight} />
      </div>
    </Form>
  );
}
