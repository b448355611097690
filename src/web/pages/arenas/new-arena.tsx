import { useState } from 'react';
import { Link, useNavigate } from 'react-router';
import { graphql, type ResultOf, type SchemaType } from '../../../sdk/graphql.ts';
import { useAction, useParam, useView } from '../../api/hooks.ts';
import { useProject } from '../../shell/project.ts';
import { Dialog } from '../../ui/dialog.tsx';
import { Checkbox, Form, parseObjectField, Select, TextArea, TextField } from '../../ui/form.tsx';
import { Empty, QueryState } from '../../ui/states.tsx';
import { configLabel, DatasetsAndConfigs, DatasetView } from '../playground/dataset.ts';
import { jsonText, objectOf } from '../playground/draft.ts';
import { Scorers } from '../playground/metric-choice.tsx';
import { Sampling } from '../playground/model-fields.tsx';
import { BudgetFields, budgetsOf } from './budget-fields.tsx';
import { ConstraintInputs, constraintsOf, type TypedConstraints } from './constraint-fields.tsx';
import { Contestants, NO_MODEL } from './contestants.tsx';
import { type Estimate, EstimateTable } from './estimate-table.tsx';

const EstimateArena = graphql(
  `mutation EstimateArena($input: StartArenaInput!) { estimateArena(input: $input) { key calls costUsd } }`,
);
const Start = graphql(`mutation StartArena($input: StartArenaInput!) { startArena(input: $input) { id } }`);

type Choices = NonNullable<ResultOf<typeof DatasetsAndConfigs>['project']>;

const BLANK = {
  ...{ datasetId: '', name: '', tag: '', contestants: [NO_MODEL, NO_MODEL] },
  ...{ system: '', template: '', temperature: '', maxTokens: '' },
  ...{ scorer: '', scorerConfig: '', pairwise: false, trials: '', concurrency: '', stopEarly: false },
  budgets: { maxRunUsd: '', maxModelUsd: '' },
  constraints: {} as TypedConstraints,
};

type Typed = typeof BLANK;
type TextKey = { [Key in keyof Typed]: Typed[Key] extends string ? Key : never }[keyof Typed];

const numberOf = (text: string): number | null => (text ? Number(text) : null);

function inputOf(typed: Typed): SchemaType<'StartArenaInput'> {
  const { datasetId, name, contestants, scorer, stopEarly } = typed;
  const prompt = {
    system: typed.system || null,
    template: typed.template || null,
    temperature: numberOf(typed.temperature),
    maxTokens: numberOf(typed.maxTokens),
  };
  const models = contestants.map(({ model, provider, appConfigId }) => {
    if (appConfigId) return { appConfigId };
    // One model at two providers needs two keys.
    const isShared = provider && contestants.filter((other) => other.model === model).length > 1;
    return {
      ...prompt,
      model: model.trim(),
      provider: provider.trim() || null,
      key: isShared ? `${provider}/${model}` : null,
    };
  });
  return {
    datasetId,
    name,
    models,
    stopEarly,
    selection: typed.tag.trim() ? { tags: [typed.tag.trim()] } : null,
    scorer: scorer || null,
    scorerOptions: { [scorer || 'exact_match']: parseObjectField('The evaluator’s config', typed.scorerConfig) },
    pairwise: typed.pairwise ? {} : null,
    trials: numberOf(typed.trials),
    concurrency: numberOf(typed.concurrency),
    budgets: budgetsOf(typed.budgets),
    criteria: { constraints: constraintsOf(typed.constraints) },
  };
}

/** A saved evaluator is only a way to fill in the kind and its config. */
function ScorerFields({ typed, edit }: { typed: Typed; edit(change: Partial<Typed>): void }) {
  const { data } = useView(Scorers, { slug: useProject().slug });
  const kinds = (data?.evaluatorKinds ?? [])
    .filter(({ scope, pairwise }) => scope === 'ITEM' && !pairwise)
    .map(({ kind }) => kind);
  const saved = data?.project?.evaluators.nodes.filter(({ kind }) => kinds.includes(kind)) ?? [];
  function choose(value: string): void {
    const evaluator = saved.find(({ id }) => id === value);
    edit({ scorer: evaluator?.kind ?? value, scorerConfig: jsonText(objectOf(evaluator?.config)) });
  }
  return (
    <>
      <div className="halves">
        <Select
          label="Evaluator"
          hint="For the items that name no eval type of their own."
          value={typed.scorer}
          onChange={choose}
          options={[
            { value: '', label: 'The default: exact_match' },
            ...saved.map(({ id, name }) => ({ value: id, label: `The config of ${name}` })),
            ...kinds,
          ]}
        />
        <TextArea
          label="Its config"
          className="mono growing"
          rows={1}
          placeholder="As JSON, if it needs one"
          value={typed.scorerConfig}
          onChange={(scorerConfig) => edit({ scorerConfig })}
        />
      </div>
      <Checkbox
        label="Have the judge compare the answers two at a time, and rank by win rate"
        checked={typed.pairwise}
        onChange={(pairwise) => edit({ pairwise })}
      />
    </>
  );
}

function ArenaForm({ choices: { datasets, appConfigs } }: { choices: Choices }) {
  const { path } = useProject();
  const navigate = useNavigate();
  const [asked] = useParam('dataset');
  const first = datasets.nodes.find(({ id }) => id === asked) ?? datasets.nodes[0];
  const [typed, setTyped] = useState<Typed>({ ...BLANK, datasetId: first?.id ?? '' });
  const edit = (change: Partial<Typed>) => setTyped({ ...typed, ...change });
  const field = (key: TextKey) => ({ value: typed[key], onChange: (text: string) => edit({ [key]: text }) });
  const { node } = useView(DatasetView, { id: typed.datasetId }).data ?? {};
  const variables = node?.__typename === 'Dataset' ? node.version?.items.nodes[0]?.promptVariables : undefined;

  const estimating = useAction(EstimateArena, { refresh: false });
  const starting = useAction(Start);
  const [estimated, setEstimated] = useState<{ of: Typed; estimates: Estimate[] }>();
  const estimates = estimated?.of === typed ? estimated.estimates : undefined;
  async function submit() {
    const input = inputOf(typed);
    if (estimates) {
      const started = await starting.run({ input });
      if (started) await navigate(`${path}/arenas/${started.startArena.id}`, { replace: true });
    } else {
      const data = await estimating.run({ input });
      if (data) setEstimated({ of: typed, estimates: data.estimateArena });
    }
  }
  return (
    <Form
      needs="WRITE"
      onSubmit={submit}
      submitLabel={estimates ? 'Start the arena' : 'Estimate the cost'}
      error={estimates ? starting.error : estimating.error}
    >
      <div className="field-grid">
        <TextField label="Name" required {...field('name')} />
        <Select
          label="Dataset"
          options={datasets.nodes.map(({ id, name }) => ({ value: id, label: name }))}
          {...field('datasetId')}
        />
        <TextField label="Only items tagged" placeholder="All items" {...field('tag')} />
      </div>
      <Contestants
        value={typed.contestants}
        configs={appConfigs.nodes.map((config) => ({ value: config.id, label: configLabel(config) }))}
        onChange={(contestants) => edit({ contestants })}
      />
      {typed.contestants.some(({ appConfigId }) => !appConfigId) && (
        <>
          <div className="halves">
            <TextArea
              label="System prompt"
              hint="With no user message here, an item’s context takes its place."
              {...field('system')}
            />
            <TextArea
              label="User message"
              placeholder="The item’s input, as it is"
              hint={variables && `Variables: ${variables.map((name) => `{{${name}}}`).join(' ')}`}
              {...field('template')}
            />
          </div>
          <div className="field-grid">
            <Sampling value={typed} onChange={edit} />
          </div>
        </>
      )}
      <ScorerFields typed={typed} edit={edit} />
      <div className="field-grid">
        <BudgetFields value={typed.budgets} onChange={(budgets) => edit({ budgets })} />
        <TextField label="Trials" type="number" min={1} max={100} placeholder="1" {...field('trials')} />
        <TextField label="Calls at once" type="number" min={1} placeholder="8" {...field('concurrency')} />
      </div>
      <Checkbox
        label="Drop models that can no longer win"
        checked={typed.stopEarly}
        onChange={(stopEarly) => edit({ stopEarly })}
      />
      <details>
        <summary>Constraints</summary>
        <div className="stack">
          <ConstraintInputs value={typed.constraints} onChange={(constraints) => edit({ constraints })} />
        </div>
      </details>
      {estimates && <EstimateTable estimates={estimates} budgetUsd={numberOf(typed.budgets.maxRunUsd)} />}
    </Form>
  );
}

export function NewArena({ onClose }: { onClose(): void }) {
  const { slug, path } = useProject();
  const view = useView(DatasetsAndConfigs, { slug });
  return (
    <Dialog
      shape="wide"
      title="New arena"
      description="The server calls the models, with its own keys."
      onClose={onClose}
    >
      <QueryState view={view}>
        {({ project }) =>
          project?.datasets.nodes.length ? (
            <ArenaForm choices={project} />
          ) : (
            <Empty title="An arena needs a dataset" action={<Link to={`${path}/datasets`}>Go to datasets</Link>} />
          )
        }
      </QueryState>
    </Dialog>
  );
}
