import { Archive, ArchiveRestore, Pencil } from 'lucide-react';
import { useState } from 'react';
import { Link } from 'react-router';
import { graphql } from '../../../sdk/graphql.ts';
import { type ParamChanges, useAction, useView } from '../../api/hooks.ts';
import { useProject } from '../../shell/project.ts';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Facts } from '../../ui/page.tsx';
import { Empty, Notice, QueryState } from '../../ui/states.tsx';
import { Value } from '../../ui/value.tsx';
import { ArchiveItems, type Dataset, ItemFields, itemPath, latestVersion, RestoreItems } from './dataset.ts';
import { ItemForm } from './item-form.tsx';
import { ItemPast } from './item-past.tsx';
import { MediaPreview } from './media-preview.tsx';

const OneItem = graphql(
  `query OneItem($id: ID!, $version: Int!, $key: String!) {
    node(id: $id) {
      __typename
      ... on Dataset {
        version(number: $version) {
          item(key: $key) {
            ...ItemFields contentHash sinceVersion sourceTraceId sourceSpanId
            sourceDatasetVersion sourceDataset { id name } sourceLiveInteraction { id }
            mediaReferences { field jsonPath referenceString media { mediaId url contentType contentLength } }
          }
        }
      }
    }
  }`,
  [ItemFields],
);

interface ItemDrawerProps {
  dataset: Dataset;
  version: number;
  itemKey: string;
  onWritten?(): void;
  /** `changes` are made to the address as the drawer leaves it. */
  onClose(changes?: ParamChanges): void;
}

export function ItemDrawer({ dataset, version, itemKey, onWritten, onClose }: ItemDrawerProps) {
  const { path } = useProject();
  const view = useView(OneItem, { id: dataset.id, version, key: itemKey });
  const [editing, setEditing] = useState(false);
  const archive = useAction(ArchiveItems);
  const restore = useAction(RestoreItems);
  return (
    <Dialog shape="drawer" title={itemKey} onClose={() => onClose()}>
      <QueryState view={view}>
        {({ node }) => {
          const item = node?.__typename === 'Dataset' && node.version?.item;
          if (!item) return <Empty title={`Version ${version} has no such item`} />;
          if (editing)
            return <ItemForm dataset={dataset} item={item} onSaved={onWritten} onDone={() => setEditing(false)} />;
          const move = item.archived ? restore : archive;
          const facts = {
            'Last changed in': `v${item.sinceVersion}`,
            Weight: item.weight,
            Tags: item.tags.join(', ') || null,
            Scorer: item.evalType,
            Source: item.sourceTraceId && <Link to={`${path}/traces/${item.sourceTraceId}`}>Its trace</Link>,
            Interaction: item.sourceLiveInteraction && (
              <Link to={`${path}/live/interactions?interaction=${encodeURIComponent(item.sourceLiveInteraction.id)}`}>
                Open it
              </Link>
            ),
            'Copied from': item.sourceDataset && (
              <Link to={`${itemPath(path, item.sourceDataset.id, itemKey)}&version=${item.sourceDatasetVersion}`}>
                {item.sourceDataset.name} v{item.sourceDatasetVersion}
              </Link>
            ),
          };
          return (
            <>
              {version !== latestVersion(dataset) && (
                <Notice tone="unsure">
                  This is how it stood in version {version}.{' '}
                  <Link to={itemPath(path, dataset.id, itemKey)}>Open it in the latest version</Link>
                </Notice>
              )}
              <Facts facts={facts} />
              <Value label="Input" value={item.input} />
              {item.mediaReferences.map((reference) => (
                <MediaPreview key={reference.field + reference.jsonPath + reference.referenceString} {...reference} />
              ))}
              <Value label="Expected output" value={item.expectedOutput} />
              {item.context !== null && <Value label="Context" value={item.context} />}
              {item.metadata !== null && <Value label="Metadata" value={item.metadata} />}
              <Notice tone="bad">{move.error}</Notice>
              {version === latestVersion(dataset) && (
                <div className="row end">
                  <Button
                    needs="WRITE"
                    icon={item.archived ? ArchiveRestore : Archive}
                    busy={move.busy}
                    onClick={async () =>
                      (await move.run({ input: { datasetId: dataset.id, keys: [itemKey] } })) &&
                      onClose({ version: null })
                    }
                  >
                    {item.archived ? 'Restore' : 'Archive'}
                  </Button>
                  <Button needs="WRITE" variant="primary" icon={Pencil} onClick={() => setEditing(true)}>
                    Edit
                  </Button>
                </div>
              )}
              <ItemPast datasetId={dataset.id} version={version} itemKey={itemKey} />
            </>
          );
        }}
      </QueryState>
    </Dialog>
  );
}
