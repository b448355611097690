import { FileUp } from 'lucide-react';
import { useState } from 'react';

export function FileDrop({ label, file, onChange }: { label: string; file?: File; onChange(file: File): void }) {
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
      <small>CSV, TSV, JSON, JSONL, YAML, Excel, Parquet or an Inspect log, gzipped or not</small>
      <input
        type="file"
        className="visually-hidden"
        aria-label={label}
        onChange={(event) => take(event.target.files)}
      />
    </label>
  );
}
