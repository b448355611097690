import type { SchemaType } from '../../../sdk/graphql.ts';
import { ColumnFields } from '../../ui/column-fields.tsx';
import { Checkbox } from '../../ui/form.tsx';
import { type Reading, ReadingFields } from '../../ui/reading-fields.tsx';

type Mapping = SchemaType<'OutputColumnMappingInput'>;

const FIELDS: [keyof Mapping, string][] = [
  ['itemKey', 'Item key'],
  ['input', 'Input'],
  ['output', 'Output'],
  ['error', 'Error'],
  ['trial', 'Trial'],
  ['documents', 'Documents'],
  ['toolCalls', 'Tool calls'],
  ['transcript', 'Transcript'],
  ['latencyMs', 'Latency in ms'],
  ['inputTokens', 'Input tokens'],
  ['outputTokens', 'Output tokens'],
  ['totalTokens', 'Total tokens'],
  ['costUsd', 'Cost in USD'],
];

/** A file of outputs, and how to read it. */
export interface OutputsFile {
  file: File;
  columns: Mapping;
  reading: Reading;
  byPosition: boolean;
}

export const outputsFileOf = (file: File): OutputsFile => ({ file, columns: {}, reading: {}, byPosition: false });

export const inputOf = ({ reading, ...rest }: OutputsFile) => ({ ...rest, ...reading });

interface OutputsFileFieldsProps {
  value: OutputsFile;
  onChange(value: OutputsFile): void;
  /** How the server read it. */
  preview?: { recognizedAs: string | null; columns: { column: string; field: string }[] };
}

export function OutputsFileFields({ value, onChange, preview }: OutputsFileFieldsProps) {
  const change = (changes: Partial<OutputsFile>) => onChange({ ...value, ...changes });
  return (
    <>
      <ReadingFields
        reading={value.reading}
        onChange={(reading) => change({ reading })}
        recognizedAs={preview?.recognizedAs}
      />
      <h3>
        Columns <small>Name a column, or a path such as runs[0].text, to overrule the guess.</small>
      </h3>
      <ColumnFields
        fields={FIELDS}
        found={preview?.columns}
        chosen={value.columns}
        onChange={(columns) => change({ columns })}
        key={`${value.file.name} ${value.file.lastModified}`}
      />
      <Checkbox
        label="Pair the rows with the items in order, whatever their ids"
        checked={value.byPosition}
        onChange={(byPosition) => change({ byPosition })}
      />
    </>
  );
}
