import './playground.css';
import { SquarePen } from 'lucide-react';
import { useRef, useState } from 'react';
import { Link } from 'react-router';
import { useParam, useSetParams, useView } from '../../api/hooks.ts';
import { useProject } from '../../shell/project.ts';
import { Select } from '../../ui/form.tsx';
import { PageHeader } from '../../ui/page.tsx';
import { Empty, QueryState } from '../../ui/states.tsx';
import { configLabel, DatasetsAndConfigs, DatasetView } from './dataset.ts';
import { type Draft, draftOf, objectOf, useDraft } from './draft.ts';
import { loadedNote, type Note, PromptCard } from './prompt-card.tsx';
import { RunForm } from './run-form.tsx';
import { RunList } from './run-list.tsx';
import { type RunExperiment, RunResult } from './run-view.tsx';
import { TryCard } from './try-card.tsx';

/** The parameters that belong to one run's report. */
const NO_REPORT = { metric: null, case: null, change: null };

function Playground() {
  const { slug, path } = useProject();
  const [draft, setDraft] = useDraft(slug);
  const [note, setNote] = useState<Note>();
  const setParams = useSetParams();
  const choices = useView(DatasetsAndConfigs, { slug });
  const { datasets, appConfigs } = choices.data?.project ?? {};
  const [askedDataset] = useParam('dataset');
  const datasetId = askedDataset || (datasets?.nodes[0]?.id ?? '');
  const view = useView(DatasetView, { id: datasetId }, { pause: !datasetId });
  const dataset = view.data?.node?.__typename === 'Dataset' ? view.data.node : undefined;
  const [askedRun] = useParam('run');
  const runId = askedRun || dataset?.promptExperiments.nodes[0]?.id;
  const runs = useRef<HTMLDivElement>(null);

  function change(next: Draft, about?: Note): void {
    setDraft(next);
    setNote(about);
  }
  function edit({ name, modelConfig }: RunExperiment): void {
    const loaded = draftOf(objectOf(modelConfig), draft.origin);
    change(loaded ?? draft, loadedNote(`the prompt of ${name}`, loaded, draft));
    scrollTo({ top: 0, behavior: 'smooth' });
  }
  function open(run: string): void {
    setParams({ ...NO_REPORT, dataset: datasetId, run });
    runs.current?.scrollIntoView({ behavior: 'smooth' });
  }
  const noItems = (
    <div className="card">
      <Empty
        title={datasetId && !dataset ? 'This dataset has been deleted' : 'No items to try it on'}
        icon={SquarePen}
        action={<Link to={`${path}/datasets`}>Go to datasets</Link>}
      >
        A prompt’s variables are filled in from a dataset’s items.
      </Empty>
    </div>
  );
  const [firstItem] = dataset?.version?.items.nodes ?? [];
  return (
    <>
      <PageHeader title="Playground" description="Edit a prompt, run it on a dataset, and see whether it got better.">
        {datasetId && (
          <Select
            inline
            label="Dataset"
            value={datasetId}
            onChange={(id) => setParams({ ...NO_REPORT, dataset: id, run: null, baseline: null, try: null })}
            options={datasets?.nodes.map(({ id, name }) => ({ value: id, label: name })) ?? []}
          />
        )}
      </PageHeader>
      <div className="workbench">
        <PromptCard
          draft={draft}
          variables={firstItem?.promptVariables}
          configs={appConfigs?.nodes.map((config) => ({ value: config.id, label: configLabel(config) })) ?? []}
          note={note}
          onChange={change}
        />
        {datasetId ? (
          <QueryState view={view}>
            {() => (dataset && firstItem ? <TryCard key={datasetId} dataset={dataset} draft={draft} /> : noItems)}
          </QueryState>
        ) : (
          <QueryState view={choices}>{() => noItems}</QueryState>
        )}
      </div>
      <div ref={runs} className="stack">
        {dataset && firstItem && <RunForm key={datasetId} dataset={dataset} draft={draft} onStarted={open} />}
        {runId && <RunResult key={runId} id={runId} onEdit={edit} />}
      </div>
      {dataset && runId && <RunList datasetId={datasetId} shown={runId} onOpen={open} />}
    </>
  );
}

/** Each project has a draft of its own. */
export function PlaygroundPage() {
  return <Playground key={useProject().slug} />;
}
