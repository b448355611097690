import { useMemo, useState } from 'react';
import { graphql, type ResultOf, type SchemaType } from '../../../sdk/graphql.ts';
import { useDryRun } from '../../api/dry-run.ts';
import { useAction } from '../../api/hooks.ts';
import { ColumnFields } from '../../ui/column-fields.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { FileDrop } from '../../ui/file-drop.tsx';
import { Checkbox, Form } from '../../ui/form.tsx';
import { formatCount, oneLine } from '../../ui/format.ts';
import { Facts } from '../../ui/page.tsx';
import { type Reading, ReadingFields } from '../../ui/reading-fields.tsx';
import { Loading, Notice } from '../../ui/states.tsx';
import type { Dataset } from './dataset.ts';

const ImportItems = graphql(`
  mutation ImportItems($input: ImportDatasetItemsInput!) {
    importDatasetItems(input: $input) {
      created updated unchanged archived forked recognizedAs warnings
      columns { column field }
      preview { place key input expectedOutput metadata }
    }
  }
`);

type Outcome = ResultOf<typeof ImportItems>['importDatasetItems'];
type Mapping = SchemaType<'ColumnMappingInput'>;

const FIELDS: [keyof Mapping, string][] = [
  ['key', 'Key'],
  ['input', 'Input'],
  ['expectedOutput', 'Expected output'],
  ['expectedDocIds', 'Expected document ids'],
  ['context', 'Context'],
  ['tags', 'Tags'],
  ['weight', 'Weight'],
  ['metadata', 'Metadata'],
  ['evalType', 'Scorer'],
];

const asMapped = ({ column, field }: Outcome['columns'][number]) => ({
  column,
  field: field === 'metadata.expected_doc_ids' ? 'expectedDocIds' : field,
});

function Preview({ outcome }: { outcome: Outcome }) {
  const { created, updated, unchanged, archived, forked, warnings, preview } = outcome;
  const short = (value: unknown) => oneLine(value).replace(/^(.{90}).+/u, '$1…');
  return (
    <>
      <Facts
        facts={{
          New: formatCount(created),
          Changed: formatCount(updated),
          Unchanged: formatCount(unchanged),
          Archived: archived > 0 && formatCount(archived),
          Version: forked && 'A new one',
        }}
      />
      <Notice tone="unsure">{warnings.join('\n')}</Notice>
      <table className="plain-table import-preview" aria-label="Preview">
        <thead>
          <tr>
            <th>Key</th>
            <th>Input</th>
            <th>Expected</th>
            <th>Metadata</th>
          </tr>
        </thead>
        <tbody>
          {preview.slice(0, 4).map(({ place, key, input, expectedOutput, metadata }) => (
            <tr key={place}>
              <td>{key ?? <span className="muted">From the input</span>}</td>
              <td>{short(input)}</td>
              <td>{short(expectedOutput)}</td>
              <td className="mono muted">{short(metadata)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </>
  );
}

export function ImportDialog({ dataset, dropped, onClose }: { dataset: Dataset; dropped?: File; onClose(): void }) {
  const [file, setFile] = useState(dropped);
  const [columns, setColumns] = useState<Mapping>({});
  const [reading, setReading] = useState<Reading>({});
  const [archiveOthers, setArchiveOthers] = useState(false);
  const { run, busy, error } = useAction(ImportItems);
  const datasetId = dataset.id;
  const variables = useMemo(
    () => file && { input: { datasetId, file, columns, ...reading, archiveOthers, dryRun: true } },
    [datasetId, file, columns, reading, archiveOthers],
  );
  const trial = useDryRun(ImportItems, variables);
  const outcome = trial.data?.importDatasetItems;

  function take(next: File) {
    setFile(next);
    setColumns({});
    setReading({});
  }
  const submit = async () =>
    file && (await run({ input: { datasetId, file, columns, ...reading, archiveOthers } })) && onClose();
  return (
    <Dialog
      shape="wide"
      title={`Import into ${dataset.name}`}
      description="Nothing is written until you import."
      onClose={onClose}
    >
      <Form
        needs="WRITE"
        onSubmit={submit}
        submitLabel="Import items"
        busy={busy}
        error={trial.error ?? error}
        disabled={!outcome}
      >
        <FileDrop label="File to import" file={file} onChange={take} />
        {file && (
          <>
            <ReadingFields reading={reading} onChange={setReading} recognizedAs={outcome?.recognizedAs} />
            <h3>
              Columns{' '}
              <small>
                Name a column, or a path such as answers.text[0], to overrule the guess. Those left over go to the
                metadata.
              </small>
            </h3>
            <ColumnFields
              fields={FIELDS}
              found={outcome?.columns.map(asMapped)}
              chosen={columns}
              onChange={setColumns}
              key={file.name}
            />
            <Checkbox
              label="Archive the items that are not in this file"
              checked={archiveOthers}
              onChange={setArchiveOthers}
            />
            {outcome ? <Preview outcome={outcome} /> : !trial.error && <Loading />}
          </>
        )}
      </Form>
    </Dialog>
  );
}
