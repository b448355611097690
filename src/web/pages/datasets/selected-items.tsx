import { Archive, ArchiveRestore, Copy } from 'lucide-react';
import { useState } from 'react';
import { useAction } from '../../api/hooks.ts';
import { Button } from '../../ui/button.tsx';
import { counted } from '../../ui/format.ts';
import { Notice } from '../../ui/states.tsx';
import { CopyItemsDialog } from './copy-items.tsx';
import { ArchiveItems, type Dataset, latestVersion, RestoreItems } from './dataset.ts';

interface SelectedItemsProps {
  dataset: Dataset;
  version: number;
  keys: string[];
  /** The keys of the rows that the table has loaded. */
  loaded: string[];
  archived: boolean;
  onSelect(keys: string[]): void;
  onWritten(): void;
}

export function SelectedItems({ dataset, version, keys, loaded, archived, onSelect, onWritten }: SelectedItemsProps) {
  const [copying, setCopying] = useState(false);
  const archive = useAction(ArchiveItems);
  const restore = useAction(RestoreItems);
  const { run, busy, error } = archived ? restore : archive;
  async function move() {
    if (!(await run({ input: { datasetId: dataset.id, keys } }))) return;
    onSelect([]);
    onWritten();
  }
  return (
    <>
      <div className="row">
        <strong>{counted(keys.length, 'item')} selected</strong>
        {keys.length < loaded.length && (
          <Button onClick={() => onSelect(loaded)}>Select the first {counted(loaded.length, 'item')}</Button>
        )}
        {version === latestVersion(dataset) && (
          <Button needs="WRITE" icon={archived ? ArchiveRestore : Archive} busy={busy} onClick={move}>
            {archived ? 'Restore selected' : 'Archive selected'}
          </Button>
        )}
        {!archived && (
          <Button needs="WRITE" icon={Copy} onClick={() => setCopying(true)}>
            Copy selected
          </Button>
        )}
        <Button onClick={() => onSelect([])}>Clear</Button>
      </div>
      <Notice tone="bad">{error}</Notice>
      {copying && <CopyItemsDialog source={dataset} version={version} keys={keys} onClose={() => setCopying(false)} />}
    </>
  );
}
