import { FILE_FORMATS, type FileFormat } from '../../formats/format.ts';
import { Checkbox, Select, TextField } from './form.tsx';
import { Notice } from './states.tsx';

/** How a file is read, beyond its columns. */
export interface Reading {
  format?: FileFormat;
  encoding?: string;
  sheet?: string;
  raw?: boolean;
}

const ENCODINGS = [
  { value: '', label: 'UTF-8' },
  { value: 'windows-1252', label: 'Western European (Windows-1252)' },
  { value: 'macintosh', label: 'Western European (Mac)' },
  { value: 'windows-1250', label: 'Central European (Windows-1250)' },
  { value: 'windows-1251', label: 'Cyrillic (Windows-1251)' },
  { value: 'windows-1253', label: 'Greek (Windows-1253)' },
  { value: 'windows-1254', label: 'Turkish (Windows-1254)' },
  { value: 'windows-1255', label: 'Hebrew (Windows-1255)' },
  { value: 'windows-1256', label: 'Arabic (Windows-1256)' },
  { value: 'windows-1257', label: 'Baltic (Windows-1257)' },
  { value: 'windows-1258', label: 'Vietnamese (Windows-1258)' },
  { value: 'windows-874', label: 'Thai (Windows-874)' },
  { value: 'shift_jis', label: 'Japanese (Shift JIS)' },
  { value: 'gb18030', label: 'Simplified Chinese (GB 18030)' },
  { value: 'big5', label: 'Traditional Chinese (Big5)' },
  { value: 'euc-kr', label: 'Korean (EUC-KR)' },
  { value: 'utf-16le', label: 'UTF-16' },
];

interface ReadingFieldsProps {
  reading: Reading;
  onChange(reading: Reading): void;
  /** The tool's export that the server took the file for. */
  recognizedAs: string | null | undefined;
}

export function ReadingFields({ reading, onChange, recognizedAs }: ReadingFieldsProps) {
  // A remembered encoding may come from a command, which takes any name.
  const { encoding: named } = reading;
  const unlisted = named && !ENCODINGS.some(({ value }) => value === named) ? [named] : [];
  return (
    <>
      <div className="grid">
        <Select
          label="Format"
          value={reading.format ?? ''}
          onChange={(chosen) => onChange({ ...reading, format: FILE_FORMATS.find((format) => format === chosen) })}
          options={[{ value: '', label: 'As the file’s name says' }, ...FILE_FORMATS]}
        />
        <Select
          label="Encoding"
          value={reading.encoding ?? ''}
          onChange={(encoding) => onChange({ ...reading, encoding: encoding || undefined })}
          options={[...ENCODINGS, ...unlisted]}
        />
        <TextField
          label="Sheet"
          placeholder="If it has several"
          value={reading.sheet ?? ''}
          onChange={(sheet) => onChange({ ...reading, sheet: sheet || undefined })}
        />
      </div>
      <Checkbox
        label="Read the columns as they are, even in another tool’s export"
        checked={reading.raw ?? false}
        onChange={(raw) => onChange({ ...reading, raw })}
      />
      <Notice>{recognizedAs && `Read as ${recognizedAs}.`}</Notice>
    </>
  );
}
