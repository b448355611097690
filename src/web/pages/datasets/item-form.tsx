import { useState } from 'react';
import type { Json, JsonObject } from '../../../base/json.ts';
import { graphql } from '../../../sdk/graphql.ts';
import { useAction } from '../../api/hooks.ts';
import { Button } from '../../ui/button.tsx';
import { Checkbox, Form, parseJsonField, TextArea, TextField } from '../../ui/form.tsx';
import { asText } from '../../ui/format.ts';
import { Notice } from '../../ui/states.tsx';
import { isObject } from '../../ui/value.tsx';
import { AttachMedia } from './attach-media.tsx';
import { ChangeFields } from './change-preview.tsx';
import { type Dataset, type Item, latestVersion } from './dataset.ts';

const SaveItem = graphql(
  `mutation SaveItem($input: UpsertDatasetItemsInput!) { upsertDatasetItems(input: $input) { ...ChangeFields } }`,
  [ChangeFields],
);

function objectIn(text: string): JsonObject | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** A field that holds text or any other JSON. The text "18" and the number 18 must both survive an edit. */
function useJsonField(label: string, initial: Json = null) {
  const [text, setText] = useState(asText(initial));
  const [isJson, setIsJson] = useState(initial !== null && typeof initial !== 'string');
  const read = (): Json => (isJson ? parseJsonField(label, text) : text || (initial === '' ? '' : null));
  /** JSON that is half typed, or is no object, gets the token on a line of its own, for the writer to place. */
  function attach(token: string): void {
    const value = isJson ? objectIn(text) : undefined;
    setText(value ? asText({ ...value, files: [value.files ?? [], token].flat() }) : `${text}\n${token}`.trimStart());
  }
  return {
    read,
    attach,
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
  onSaved?(): void;
  onDone(): void;
}

export function ItemForm({ dataset, item, onSaved, onDone }: ItemFormProps) {
  const [key, setKey] = useState(item?.key ?? '');
  // This stays as it was when the form opened, though the view behind it may be refreshed.
  const [expectedContentHash] = useState(item?.contentHash);
  const input = useJsonField('Input', item?.input);
  const expected = useJsonField('Expected output', item?.expectedOutput);
  const context = useJsonField('Context', item?.context);
  const [metadata, setMetadata] = useState(asText(item?.metadata));
  const [tags, setTags] = useState(item?.tags.join('\n') ?? '');
  const [weight, setWeight] = useState(String(item?.weight ?? 1));
  const [evalType, setEvalType] = useState(item?.evalType ?? '');
  const [warned, setWarned] = useState<{ about: string; warnings: string[] }>();
  const check = useAction(SaveItem, { refresh: false });
  const save = useAction(SaveItem);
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
      evalType: evalType.trim() || null,
      sourceTraceId: item?.sourceTraceId,
      sourceSpanId: item?.sourceSpanId,
    };
    const write = { datasetId: dataset.id, expectedVersion: version, items: [draft] };
    const about = JSON.stringify(draft);
    const change = (await check.run({ input: { ...write, dryRun: true } }))?.upsertDatasetItems;
    if (!change) return;
    const replaces = !item && change.updated > 0 ? ['An item with this key exists, and would be replaced.'] : [];
    const warnings = [...replaces, ...change.warnings];
    if (warnings.length > 0 && warned?.about !== about) return setWarned({ about, warnings });
    if (!(await save.run({ input: write }))) return;
    onDone();
    onSaved?.();
  }
  return (
    <Form
      needs="WRITE"
      onSubmit={submit}
      submitLabel="Save item"
      error={check.error ?? save.error}
      actions={item && <Button onClick={onDone}>Cancel</Button>}
    >
      <Notice>
        {dataset.versions.nodes[0]?.frozen &&
          `An experiment uses version ${version}, so saving makes version ${version + 1}.`}
      </Notice>
      {!item && <TextField label="Key" hint="Made from the input if left empty." value={key} onChange={setKey} />}
      {input.control}
      <AttachMedia onStored={input.attach} />
      {expected.control}
      {context.control}
      <TextArea label="Metadata" hint="A JSON object" className="mono" value={metadata} onChange={setMetadata} />
      <div className="halves">
        <TextArea label="Tags" hint="One a line" rows={2} value={tags} onChange={setTags} />
        <TextField label="Weight" type="number" min={0} step="any" required value={weight} onChange={setWeight} />
      </div>
      <TextField
        label="Scorer"
        hint="The kind that by_eval_type scores it with"
        value={evalType}
        onChange={setEvalType}
      />
      <Notice tone="unsure">{warned && [...warned.warnings, 'Save again if that is what you want.'].join('\n')}</Notice>
    </Form>
  );
}
