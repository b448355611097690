import { Menu } from '@base-ui/react/menu';
import { Download } from 'lucide-react';
import { useState } from 'react';
import type { CombinedError } from 'urql';
import type { SchemaType } from '../../sdk/graphql.ts';
import { errorText } from '../api/client.ts';
import { Notice } from './states.tsx';

const FORMATS = ['CSV', 'JSONL', 'JSON', 'XLSX', 'YAML', 'PARQUET'] as const;

interface ExportMenuProps {
  label?: string;
  /** For each thing that can be exported, how to ask for its link. */
  sources: Record<string, (format: SchemaType<'FileFormat'>) => Promise<string | CombinedError | undefined>>;
}

export function ExportMenu({ label = 'Export', sources }: ExportMenuProps) {
  const [error, setError] = useState<string>();
  function follow(link: string | CombinedError | undefined): void {
    setError(typeof link === 'object' ? errorText(link) : undefined);
    if (typeof link === 'string') Object.assign(document.createElement('a'), { href: link, download: '' }).click();
  }
  return (
    <Menu.Root>
      <Menu.Trigger className="button">
        <Download /> {label}
      </Menu.Trigger>
      <Notice tone="bad">{error}</Notice>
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
