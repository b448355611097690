import { Plus } from 'lucide-react';
import { useState } from 'react';
import { graphql } from '../../../sdk/graphql.ts';
import { useCan } from '../../api/access.ts';
import { type Operation, useParam } from '../../api/hooks.ts';
import { usePages } from '../../api/paging.ts';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { FileDrop } from '../../ui/file-drop.tsx';
import { Checkbox, Select } from '../../ui/form.tsx';
import { counted, oneLine } from '../../ui/format.ts';
import { ItemFilterFields, isFiltered, useItemFilter } from '../../ui/item-filter.tsx';
import { Empty } from '../../ui/states.tsx';
import { Table } from '../../ui/table.tsx';
import { type Dataset, latestVersion } from './dataset.ts';
import { ItemDrawer } from './item-drawer.tsx';
import { ItemForm } from './item-form.tsx';

const DatasetItems = graphql(`
  query DatasetItems($id: ID!, $version: Int!, $filter: DatasetItemFilter, $first: Int = 500, $after: String) {
    node(id: $id) {
      __typename
      ... on Dataset {
        version(number: $version) {
          items(filter: $filter, first: $first, after: $after) {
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

export function Items({ dataset, version, onFile }: { dataset: Dataset; version: number; onFile(file: File): void }) {
  const [, setArchived] = useParam('archived');
  const [itemKey, setItemKey] = useParam('item');
  const [, setVersion] = useParam('version', String(latestVersion(dataset)));
  const [adding, setAdding] = useState(false);
  const filter = useListedItems();
  const pages = usePages(
    DatasetItems,
    { id: dataset.id, version, filter },
    ({ node }) => node?.__typename === 'Dataset' && node.version?.items,
  );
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
        {isLatest ? (
          <Button needs="WRITE" icon={Plus} onClick={() => setAdding(true)}>
            Add item
          </Button>
        ) : (
          <small>An earlier version, which cannot change</small>
        )}
      </div>
      <Table
        label="Items"
        pages={pages}
        rowKey={({ key }) => key}
        selectedKey={itemKey}
        onOpen={({ key }) => setItemKey(key)}
        columns={[
          { header: 'Key', cell: ({ key }) => key },
          { header: 'Input', width: '3fr', cell: ({ input }) => oneLine(input) },
          { header: 'Expected', width: '2fr', cell: ({ expectedOutput }) => oneLine(expectedOutput) },
          { header: 'Tags', cell: ({ tags }) => <span className="muted">{tags.join(', ')}</span> },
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
          onClose={() => setItemKey(null)}
        />
      )}
      {adding && (
        <Dialog shape="drawer" title="Add an item" onClose={() => setAdding(false)}>
          <ItemForm dataset={dataset} onDone={() => setAdding(false)} />
        </Dialog>
      )}
    </>
  );
}
