import { Copy, Plus } from 'lucide-react';
import { useState } from 'react';
import { graphql } from '../../../sdk/graphql.ts';
import { useCan } from '../../api/access.ts';
import { useDrawer } from '../../api/drawer.ts';
import { type Operation, useParam } from '../../api/hooks.ts';
import { usePages } from '../../api/paging.ts';
import { useSort } from '../../api/sorting.ts';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { FileDrop } from '../../ui/file-drop.tsx';
import { Checkbox, Select } from '../../ui/form.tsx';
import { counted, oneLine } from '../../ui/format.ts';
import { ItemFilterFields, isFiltered, useItemFilter } from '../../ui/item-filter.tsx';
import { Empty } from '../../ui/states.tsx';
import { Table } from '../../ui/table.tsx';
import { CopyItemsDialog } from './copy-items.tsx';
import { type Dataset, latestVersion } from './dataset.ts';
import { ItemDrawer } from './item-drawer.tsx';
import { ItemForm } from './item-form.tsx';
import { SelectedItems } from './selected-items.tsx';

const DatasetItems = graphql(`
  query DatasetItems($id: ID!, $version: Int!, $filter: DatasetItemFilter, $orderBy: DatasetItemOrder, $first: Int = 500, $after: String) {
    node(id: $id) {
      __typename
      ... on Dataset {
        version(number: $version) {
          items(filter: $filter, orderBy: $orderBy, first: $first, after: $after) {
            totalCount
            pageInfo { hasNextPage endCursor }
            nodes { key input expectedOutput tags }
          }
        }
      }
    }
  }
`);

export const itemsOperation = (id: string, version: number): Operation => ({
  query: DatasetItems,
  variables: { id, version },
});

/** The filter of the items that the page shows. */
export const useListedItems = () => ({ ...useItemFilter(), archived: Boolean(useParam('archived')[0]) });

export const useItemOrder = () =>
  useSort({ POSITION: 'ASC', KEY: 'ASC', INPUT: 'ASC', EXPECTED_OUTPUT: 'ASC', TAGS: 'ASC' });

interface ItemsProps {
  dataset: Dataset;
  version: number;
  onFile(file: File): void;
  onWritten(): void;
}

export function Items({ dataset, version, onFile, onWritten }: ItemsProps) {
  const [, setArchived] = useParam('archived');
  const [itemKey, setItemKey] = useDrawer('item');
  const [, setVersion] = useParam('version', String(latestVersion(dataset)));
  const [adding, setAdding] = useDrawer('new');
  const [copying, setCopying] = useState(false);
  const [ticked, tick] = useState<string[]>([]);
  const { orderBy, sortOf } = useItemOrder();
  const filter = useListedItems();
  const pages = usePages(
    DatasetItems,
    { id: dataset.id, version, filter, orderBy },
    ({ node }) => node?.__typename === 'Dataset' && node.version?.items,
  );
  const loaded = pages.rows?.map(({ key }) => key) ?? [];
  // Only what is in the list is acted on, so a new filter cannot hide part of the selection.
  const selected = new Set(ticked);
  const keys = loaded.filter((key) => selected.has(key));
  const isLatest = version === latestVersion(dataset);
  const can = useCan();
  const versions = dataset.versions.nodes.map(({ number, itemCount }) => ({
    value: String(number),
    label: `v${number}, ${counted(itemCount, 'item')}`,
  }));
  return (
    <>
      <div className="row spread">
        <div className="row">
          <ItemFilterFields label="Search items" id={dataset.id} version={version} />
          <Select inline label="Version" value={String(version)} onChange={setVersion} options={versions} />
          <Checkbox label="Archived" checked={filter.archived} onChange={(on) => setArchived(on ? '1' : null)} />
        </div>
        <div className="row">
          <Button needs="WRITE" icon={Copy} onClick={() => setCopying(true)}>
            Copy all
          </Button>
          {isLatest && (
            <Button needs="WRITE" icon={Plus} onClick={() => setAdding('item')}>
              Add item
            </Button>
          )}
        </div>
      </div>
      {keys.length > 0 && (
        <SelectedItems {...{ dataset, version, keys, loaded, onWritten }} archived={filter.archived} onSelect={tick} />
      )}
      <Table
        label="Items"
        pages={pages}
        rowKey={({ key }) => key}
        selectedKey={itemKey}
        onOpen={({ key }) => setItemKey(key)}
        columns={[
          {
            header: 'Key',
            width: '1.5fr',
            sort: sortOf('KEY'),
            cell: ({ key }) => (
              <span className="row unbroken">
                {can('WRITE') && (
                  <input
                    type="checkbox"
                    aria-label={`Select ${key}`}
                    checked={selected.has(key)}
                    onChange={({ target }) =>
                      tick(target.checked ? [...keys, key] : keys.filter((other) => other !== key))
                    }
                  />
                )}
                <span className="truncate">{key}</span>
              </span>
            ),
          },
          { header: 'Input', width: '2.5fr', sort: sortOf('INPUT'), cell: ({ input }) => oneLine(input) },
          {
            header: 'Expected',
            width: '2fr',
            sort: sortOf('EXPECTED_OUTPUT'),
            cell: ({ expectedOutput }) => oneLine(expectedOutput),
          },
          {
            header: 'Tags',
            sort: sortOf('TAGS'),
            cell: ({ tags }) => <span className="muted">{tags.join(', ')}</span>,
          },
        ]}
        empty={
          isFiltered(filter) || filter.archived || !isLatest ? (
            <Empty title="No item matches" />
          ) : can('WRITE') ? (
            <FileDrop label="File of test cases" onChange={onFile} />
          ) : (
            <Empty title="No items yet" />
          )
        }
      />
      {itemKey && (
        <ItemDrawer
          key={itemKey}
          dataset={dataset}
          version={version}
          itemKey={itemKey}
          onWritten={onWritten}
          onClose={(changes) => setItemKey(null, changes)}
        />
      )}
      {adding && (
        <Dialog shape="drawer" title="Add an item" onClose={() => setAdding(null)}>
          <ItemForm dataset={dataset} onDone={() => setAdding(null, { version: null })} />
        </Dialog>
      )}
      {copying && <CopyItemsDialog source={dataset} version={version} onClose={() => setCopying(false)} />}
    </>
  );
}
