// What the dialogs that promote or copy into a dataset share.
import { type ReactNode, useState } from 'react';
import { graphql } from '../../../sdk/graphql.ts';
import { useAction, useView } from '../../api/hooks.ts';
import { useProject } from '../../shell/project.ts';
import { Button } from '../../ui/button.tsx';
import { Select, TextField } from '../../ui/form.tsx';
import { CreateDataset, type Dataset } from './dataset.ts';

const Targets = graphql(`
  query PromotionTargets($slug: String!) { project(slug: $slug) { datasets(first: 1000) { nodes { id name taskType } } } }
`);

/** No dataset has this id. */
const NEW_DATASET = 'new';

type Target = Pick<Dataset, 'id' | 'name' | 'taskType'>;

interface TargetOptions {
  /** The id that is chosen at first. With this option, even as null, the newest dataset stands in for one that is gone. */
  suggested?: string | null;
  except?: string;
  /** For a dataset that is made here. */
  taskType?: Dataset['taskType'];
}

/** The choice of a dataset. `ensure` gives its id, and makes it first if it is new. */
export function useTargetDataset({ suggested, except, taskType = null }: TargetOptions = {}) {
  const { id: projectId, slug } = useProject();
  const view = useView(Targets, { slug });
  const [chosen, choose] = useState<string>();
  const [name, setName] = useState('');
  const [made, setMade] = useState<Target[]>([]);
  const create = useAction(CreateDataset, { refresh: false });
  const listed = view.data?.project?.datasets.nodes.filter(({ id }) => id !== except) ?? [];
  const datasets = [...made.filter(({ id }) => !listed.some((other) => other.id === id)), ...listed];
  const first = suggested === undefined ? '' : (datasets.find(({ id }) => id === suggested) ?? datasets[0])?.id;
  const value = chosen ?? (datasets.length > 0 ? (first ?? '') : NEW_DATASET);

  async function ensure(): Promise<string | undefined> {
    if (value !== NEW_DATASET) return value;
    const id = (await create.run({ input: { projectId, name, taskType } }))?.createDataset.id;
    if (!id) return undefined;
    setMade([{ id, name, taskType }, ...made]);
    choose(id);
    return id;
  }
  const options = [
    ...(suggested === undefined ? [{ value: '', label: 'Choose one' }] : []),
    ...datasets.map((each) => ({ value: each.id, label: each.name })),
    { value: NEW_DATASET, label: 'A new one' },
  ];
  return {
    dataset: datasets.find(({ id }) => id === value),
    ensure,
    isLoaded: view.data !== undefined,
    error: view.error ?? (value === NEW_DATASET ? create.error : undefined),
    control: view.data && (
      <>
        <Select label="Dataset" value={value} onChange={choose} required options={options} />
        {value === NEW_DATASET && <TextField label="Its name" required value={name} onChange={setName} />}
      </>
    ),
  };
}

export function Promoted({ children, onClose }: { children: ReactNode; onClose(): void }) {
  return (
    <div className="row spread">
      <p role="status">{children}</p>
      <Button variant="primary" autoFocus onClick={onClose}>
        Done
      </Button>
    </div>
  );
}
