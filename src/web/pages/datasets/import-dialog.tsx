import { useMemo, useState } from 'react';
import { graphql, type ResultOf, type SchemaType } from '../../../sdk/graphql.ts';
import { useDryRun, usePreviewedAction } from '../../api/dry-run.ts';
import { Button } from '../../ui/button.tsx';
import { ColumnFields } from '../../ui/column-fields.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { FileDrop } from '../../ui/file-drop.tsx';
import { Checkbox, Form } from '../../ui/form.tsx';
import { excerpt } from '../../ui/format.ts';
import { type Reading, ReadingFields } from '../../ui/reading-fields.tsx';
import { Loading, Notice } from '../../ui/states.tsx';
import { ChangeFields, ChangePreview, useConsent } from './change-preview.tsx';
import type { Dataset } from './dataset.ts';

const ImportItems = graphql(
  `mutation ImportItems($input: ImportDatasetItemsInput!) {
    importDatasetItems(input: $input) {
      ...ChangeFields recognizedAs reusedSettings
      settings { sheet encoding columns { key input expectedOutput expectedDocIds context tags weight metadata evalType } }
      columns { column field }
      preview { place key input expectedOutput metadata }
    }
  }`,
  [ChangeFields],
);

type Outcome = ResultOf<typeof ImportItems>['importDatasetItems'];
type Mapping = SchemaType<'ColumnMappingInput'>;
type Settings = { columns: Mapping; reading: Reading };

const NO_SETTINGS: Settings = { columns: {}, reading: {} };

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

const settingsOf = (used: Outcome['settings'] | undefined): Settings =>
  used
    ? { columns: used.columns, reading: { sheet: used.sheet ?? undefined, encoding: used.encoding ?? undefined } }
    : NO_SETTINGS;

function FirstItems({ preview }: Pick<Outcome, 'preview'>) {
  const short = (value: unknown) => excerpt(value, 90);
  return (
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
  );
}

interface ImportDialogProps {
  dataset: Dataset;
  file: File | undefined;
  onFile(file: File): void;
  onImported(): void;
  onClose(): void;
}

export function ImportDialog({ dataset, file, onFile, onImported, onClose }: ImportDialogProps) {
  // Until a setting is touched, the server takes them from the last import. Typed ones outlast the mending of their file.
  const [edited, setEdited] = useState<Settings & { fileName?: string }>();
  const typed = edited?.fileName === file?.name ? edited : undefined;
  const [archiveOthers, setArchiveOthers] = useState(false);
  const datasetId = dataset.id;
  const variables = useMemo(() => {
    const settings = typed && { columns: typed.columns, ...typed.reading, reuseSettings: false };
    return file && { input: { datasetId, file, ...settings, archiveOthers, dryRun: true } };
  }, [datasetId, file, typed, archiveOthers]);
  const { run, busy, error } = usePreviewedAction(ImportItems, variables);
  const trial = useDryRun(ImportItems, variables);
  const outcome = trial.data?.importDatasetItems;
  const consent = useConsent(outcome);
  // A file that cannot be read has no outcome, and its fields start from the mapping that is remembered.
  const remembered = trial.error && dataset.importSettings && { columns: dataset.importSettings.columns, reading: {} };
  const settings = typed ?? (remembered || settingsOf(outcome?.settings));
  const edit = (changes: Partial<Settings>) => setEdited({ ...settings, ...changes, fileName: file?.name });

  async function submit() {
    if (variables && (await run({ input: { ...variables.input, dryRun: false } }))) onImported();
  }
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
        disabled={!consent.given}
        outcome={
          outcome && (
            <>
              <ChangePreview change={outcome} />
              {consent.control}
            </>
          )
        }
      >
        <FileDrop label="File to import" file={file} onChange={onFile} />
        {file && (
          <>
            {outcome?.reusedSettings && (
              <div className="row spread">
                <Notice>{outcome.reusedSettings}</Notice>
                <Button onClick={() => edit(NO_SETTINGS)}>Start afresh</Button>
              </div>
            )}
            {(typed || outcome || trial.error) && (
              <>
                <ReadingFields
                  reading={settings.reading}
                  onChange={(reading) => edit({ reading })}
                  recognizedAs={outcome?.recognizedAs}
                />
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
                  chosen={settings.columns}
                  onChange={(columns) => edit({ columns })}
                  key={file.name}
                />
              </>
            )}
            <Checkbox
              label="Archive the items that are not in this file"
              checked={archiveOthers}
              onChange={setArchiveOthers}
            />
            {outcome ? <FirstItems preview={outcome.preview} /> : !trial.error && <Loading />}
          </>
        )}
      </Form>
    </Dialog>
  );
}
