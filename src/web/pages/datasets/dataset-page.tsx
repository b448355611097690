import { FileUp } from 'lucide-react';
import { useState } from 'react';
import { Link, useParams } from 'react-router';
import { graphql, type SchemaType } from '../../../sdk/graphql.ts';
import { useCan } from '../../api/access.ts';
import { client } from '../../api/client.ts';
import { type Operation, useParam, useSetParams, useView } from '../../api/hooks.ts';
import { NotFound } from '../../shell/dead-ends.tsx';
import { useProject } from '../../shell/project.ts';
import { Badge } from '../../ui/badge.tsx';
import { Button } from '../../ui/button.tsx';
import { ExportMenu } from '../../ui/export-menu.tsx';
import { isFiltered } from '../../ui/item-filter.tsx';
import { Card, PageHeader } from '../../ui/page.tsx';
import { Notice, QueryState } from '../../ui/states.tsx';
import { Tabs } from '../../ui/tabs.tsx';
import { type Dataset, DatasetView, latestVersion } from './dataset.ts';
import { DatasetActions, DatasetMetadata } from './dataset-actions.tsx';
import { ImportDialog } from './import-dialog.tsx';
import { Items, itemsOperation, useItemOrder, useListedItems } from './items.tsx';
import { RemoteExperiment } from './remote-experiment.tsx';
import { TASK_NAMES, TaskGuide } from './task-guide.tsx';
import { Versions } from './versions.tsx';
import { WorstItems } from './worst-items.tsx';

const Export = graphql(`
  query ExportItems($id: ID!, $version: Int!, $format: FileFormat!, $filter: DatasetItemFilter, $orderBy: DatasetItemOrder) {
    node(id: $id) { __typename ... on Dataset { version(number: $version) { exportItems(format: $format, filter: $filter, orderBy: $orderBy) { url } } } }
  }
`);

function OldVersion({ shown, latest, onLatest }: { shown: number; latest: number; onLatest(): void }) {
  if (shown === latest) return null;
  return (
    <Notice tone="unsure">
      {shown > 0 && shown < latest
        ? `This is version ${shown}, an old one that cannot change.`
        : `There is no version ${shown}.`}{' '}
      <button type="button" className="link" onClick={onLatest}>
        Show the latest, version {latest}
      </button>
    </Notice>
  );
}

function Details({ dataset, operation }: { dataset: Dataset; operation: Operation }) {
  const { path } = useProject();
  const [tab, setTab] = useParam('tab', 'items');
  const version = Number(useParam('version')[0]) || latestVersion(dataset);
  const [importing, setImporting] = useState<{ file?: File }>();
  const taskName = TASK_NAMES[dataset.taskType ?? 'GENERIC'];
  const can = useCan();
  const listed = useListedItems();
  const { orderBy } = useItemOrder();
  const setParams = useSetParams();
  // A write goes to the latest version, or to a new one if that is frozen.
  const showLatest = () => setParams({ version: null });
  const filter = tab === 'items' && (isFiltered(listed) || listed.archived) ? listed : null;

  async function exportItems(format: SchemaType<'FileFormat'>) {
    const { data, error } = await client.query(Export, { id: dataset.id, version, format, filter, orderBy });
    return data?.node?.__typename === 'Dataset' ? data.node.version?.exportItems.url : error;
  }
  const tabs = [
    {
      value: 'items',
      label: 'Items',
      content: (
        <>
          <OldVersion shown={version} latest={latestVersion(dataset)} onLatest={showLatest} />
          <Items dataset={dataset} version={version} onFile={(file) => setImporting({ file })} onWritten={showLatest} />
        </>
      ),
    },
    { value: 'worst', label: 'Worst items', content: <WorstItems dataset={dataset} /> },
    { value: 'versions', label: 'Versions', content: <Versions dataset={dataset} /> },
    {
      value: 'guide',
      label: 'Fields and evaluators',
      content: (
        <>
          <Card title={taskName}>
            <TaskGuide taskType={dataset.taskType} />
          </Card>
          <DatasetMetadata dataset={dataset} />
        </>
      ),
    },
    { value: 'remote', label: 'Remote experiment', content: <RemoteExperiment dataset={dataset} /> },
  ];
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: dropping a file is a short cut for the Import button.
    <div
      className="stack"
      onDragOver={(event) => event.dataTransfer.types.includes('Files') && event.preventDefault()}
      onDrop={(event) => {
        const [file] = event.dataTransfer.files;
        // A drop zone has taken it already, and it may be no file of items.
        if (!file || event.defaultPrevented) return;
        event.preventDefault();
        if (can('WRITE')) setImporting({ file });
      }}
    >
      <PageHeader
        title={dataset.name}
        parent={{ to: `${path}/datasets`, label: 'Datasets' }}
        description={
          <>
            <Badge>{taskName}</Badge> {dataset.description}
          </>
        }
        operation={tab === 'items' ? itemsOperation(dataset.id, version) : operation}
      >
        <Link className="button" to={`${path}/experiments?dataset=${encodeURIComponent(dataset.id)}`}>
          Its experiments
        </Link>
        <DatasetActions dataset={dataset} />
        <ExportMenu sources={{ [filter ? 'The items shown' : `Version ${version}`]: exportItems }} />
        <Button needs="WRITE" variant="primary" icon={FileUp} onClick={() => setImporting({})}>
          Import
        </Button>
      </PageHeader>
      <Tabs label="Dataset" value={tab} onChange={setTab} tabs={tabs} />
      {importing && (
        <ImportDialog
          dataset={dataset}
          file={importing.file}
          onFile={(file) => setImporting({ file })}
          onImported={() => {
            setImporting(undefined);
            showLatest();
          }}
          onClose={() => setImporting(undefined)}
        />
      )}
    </div>
  );
}

export function DatasetPage() {
  const { id = '' } = useParams();
  const view = useView(DatasetView, { id });
  return (
    <QueryState view={view}>
      {({ node }) =>
        node?.__typename === 'Dataset' ? <Details key={id} dataset={node} operation={view.operation} /> : <NotFound />
      }
    </QueryState>
  );
}
