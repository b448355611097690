import { Menu } from '@base-ui/react/menu';
import { Download } from 'lucide-react';
import { useState } from 'react';
import type { CombinedError } from 'urql';
import type { SchemaType } from '../../sdk/graphql.ts';
import { errorText } from '../api/client.ts';
import { Dialog } from './dialog.tsx';
import { Notice } from './states.tsx';

const FORMATS = ['CSV', 'JSONL', 'JSON', 'XLSX', 'YAML', 'PARQUET'] as const;

/** A link's address, the link with its warnings, or why there is none. */
type Answer = string | { url: string; warnings: string[] } | CombinedError | undefined;

interface ExportMenuProps {
  label?: string;
  /** For each thing that can be exported, how to ask for its link. */
  sources: Record<string, (format: SchemaType<'FileFormat'>) => Promise<Answer>>;
}

export function ExportMenu({ label = 'Export', sources }: ExportMenuProps) {
  const [error, setError] = useState<string>();
  const [warnings, setWarnings] = useState<string[]>([]);
  function follow(answer: Answer): void {
    setError(answer instanceof Error ? errorText(answer) : undefined);
    if (!answer || answer instanceof Error) return;
    const link = typeof answer === 'string' ? { url: answer, warnings: [] } : answer;
    setWarnings(link.warnings);
    Object.assign(document.createElement('a'), { href: link.url, download: '' }).click();
  }
  return (
    <Menu.Root>
      <Menu.Trigger className="button">
        <Download /> {label}
      </Menu.Trigger>
      <Notice tone="bad">{error}</Notice>
      {warnings.length > 0 && (
        <Dialog title="This export is partial" onClose={() => setWarnings([])}>
          <Notice tone="unsure">{warnings.join('\n')}</Notice>
        </Dialog>
      )}
      <Menu.Portal>
        <Menu.Positioner align="end" sideOffset={4} className="menu-place">
          <Menu.Popup className="menu">
            {Object.entries(sources).flatMap(([name, linkTo]) =>
              FORMATS.map((format) => (
                <Menu.Item key={name + format} onClick={() => linkTo(format).then(follow)}>
                  {name} as {format}
                </Menu.Item>
              )),
            )}
          </Menu.Popup>
        </Menu.Positioner>
      </Menu.Portal>
    </Menu.Root>
  );
}
