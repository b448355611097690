import { FileUp } from 'lucide-react';
import { useState } from 'react';

const DATA_FILES = 'CSV, TSV, JSON, JSONL, YAML, Excel, Parquet or an Inspect log, gzipped or not';

interface FileDropProps {
  label: string;
  /** The kinds of file that it takes. */
  hint?: string;
  file?: File;
  onChange(file: File): void;
}

export function FileDrop({ label, hint = DATA_FILES, file, onChange }: FileDropProps) {
  const [over, setOver] = useState(false);
  const take = (files: FileList | null) => files?.[0] && onChange(files[0]);
  return (
    <label
      className={over ? 'drop-zone over' : 'drop-zone'}
      onDragOver={(event) => {
        event.preventDefault();
        setOver(true);
      }}
      onDragLeave={() => setOver(false)}
      onDrop={(event) => {
        event.preventDefault();
        setOver(false);
        take(event.dataTransfer.files);
      }}
    >
      <FileUp />
      <strong>{file?.name ?? 'Drop a file here, or choose one'}</strong>
      <small>{hint}</small>
      <input
        type="file"
        className="visually-hidden"
        aria-label={label}
        onChange={({ target }) => {
          take(target.files);
          // A browser reports no change when the same file is chosen again, even if it has been mended since.
          target.value = '';
        }}
      />
    </label>
  );
}
