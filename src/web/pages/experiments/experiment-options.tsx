// What a new experiment can record besides its outputs.
import { graphql } from '../../../sdk/graphql.ts';
import { useView } from '../../api/hooks.ts';
import { useProject } from '../../shell/project.ts';
import { parseJsonField, Select, TextArea, TextField } from '../../ui/form.tsx';
import { commaList } from '../../ui/format.ts';
import { BaselineChoice } from './baseline-choice.tsx';

export const ExperimentPins = graphql(`
  query ExperimentPins($slug: String!) {
    project(slug: $slug) {
      metricsSets(filter: { latest: true }) { nodes { id label } }
      appConfigs(first: 500) { nodes { id name version } }
    }
  }
`);

export const NO_OPTIONS = {
  description: '',
  versionLabel: '',
  baselineId: '',
  metricsSetId: '',
  appConfigId: '',
  datasetVersion: '',
  tags: '',
  parameters: '',
};
type Options = typeof NO_OPTIONS;

/** Which items it covers. That decides how the file is read, so the preview needs it too. */
export function coverageOf({ datasetVersion, tags }: Pick<Options, 'datasetVersion' | 'tags'>) {
  const named = commaList(tags);
  return { datasetVersion: Number(datasetVersion) || null, selection: named.length > 0 ? { tags: named } : null };
}

export const recordOf = (options: Options) => ({
  description: options.description || null,
  versionLabel: options.versionLabel || null,
  baselineId: options.baselineId || null,
  metricsSetId: options.metricsSetId || null,
  appConfigId: options.appConfigId || null,
  parameters: parseJsonField('The parameters', options.parameters),
});

export function ExperimentOptions({
  datasetId,
  value,
  onChange,
}: {
  datasetId: string;
  value: Options;
  onChange(value: Options): void;
}) {
  const project = useView(ExperimentPins, { slug: useProject().slug }).data?.project;
  const field = (name: keyof Options) => ({
    value: value[name],
    onChange: (text: string) => onChange({ ...value, [name]: text }),
  });
  const none = { value: '', label: 'None' };
  return (
    <details>
      <summary>More options</summary>
      <div className="halves">
        <TextField label="Description" {...field('description')} />
        <TextField label="Version label" hint="Of your application, such as a commit." {...field('versionLabel')} />
        <TextField
          label="Version of the items"
          type="number"
          min={1}
          placeholder="The latest"
          {...field('datasetVersion')}
        />
        <TextField label="Only items with these tags" hint="Any of them, separated by commas." {...field('tags')} />
        <BaselineChoice
          datasetId={datasetId}
          hint="What it is compared with, unless another is named."
          {...field('baselineId')}
        />
        <Select
          label="Metrics set to pin"
          hint="A pinned set can no longer be edited."
          {...field('metricsSetId')}
          options={[none, ...(project?.metricsSets.nodes ?? []).map(({ id, label }) => ({ value: id, label }))]}
        />
        <Select
          label="App config"
          {...field('appConfigId')}
          options={[
            none,
            ...(project?.appConfigs.nodes ?? []).map(({ id, name, version }) => ({
              value: id,
              label: `${name} v${version}`,
            })),
          ]}
        />
        <TextArea label="Parameters" className="mono" rows={1} placeholder="{}" {...field('parameters')} />
      </div>
    </details>
  );
}
