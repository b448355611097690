import { useState } from 'react';
import { Link } from 'react-router';
import { graphql } from '../../../sdk/graphql.ts';
import { useAction, useView } from '../../api/hooks.ts';
import { useProject } from '../../shell/project.ts';
import { Dialog } from '../../ui/dialog.tsx';
import { Checkbox, Form, Select, TextField } from '../../ui/form.tsx';
import { QueryState } from '../../ui/states.tsx';
import { BaselineChoice } from './baseline-choice.tsx';
import { metricsToFinish } from './early-stop.tsx';
import type { Experiment } from './experiment.ts';
import { FittingKinds } from './fitting-kinds.tsx';
import { StopEarlyChoice } from './stop-early-choice.tsx';

const Scorers = graphql(`
  query Scorers($slug: String!) {
    project(slug: $slug) {
      defaultMetricsSet { label }
      metricsSets(filter: { latest: true }) { nodes { id label } }
      evaluators(filter: { latest: true }, first: 1000) { nodes { id name kind } }
    }
  }
`);

const StartScoring = graphql(
  `mutation StartScoring($input: ScoreExperimentInput!) { scoreExperiment(input: $input) { id } }`,
);

const SaveEvaluator = graphql(
  `mutation SaveFittingEvaluator($input: CreateEvaluatorInput!) { createEvaluator(input: $input) { id } }`,
);

export function ScoreDialog({ experiment, onClose }: { experiment: Experiment; onClose(): void }) {
  const { id: projectId, slug, path } = useProject();
  const view = useView(Scorers, { slug });
  const [setId, setSetId] = useState('');
  const [evaluatorIds, setEvaluatorIds] = useState<string[]>([]);
  const [kinds, setKinds] = useState<string[]>([]);
  const [baselineId, setBaselineId] = useState('');
  const [stopFor, setStopFor] = useState('');
  const [budget, setBudget] = useState('');
  const [bypassCache, setBypassCache] = useState(false);
  const { run, busy, error } = useAction(StartScoring);
  const save = useAction(SaveEvaluator, { refresh: false });
  const unfinished = metricsToFinish(experiment);
  async function submit() {
    const known = view.data?.project?.evaluators.nodes ?? [];
    const evaluators = known
      .filter(({ id }) => evaluatorIds.includes(id))
      .map(({ id, name, kind }) => ({ id, name, kind }));
    for (const kind of kinds) {
      const saved = await save.run({ input: { projectId, name: kind, kind, reuse: true } });
      if (!saved) return;
      evaluators.push({ id: saved.createEvaluator.id, name: kind, kind });
    }
    const scorers = evaluators.length > 0 ? { evaluators } : { metricsSetId: setId || null };
    const input = {
      experimentId: experiment.id,
      baselineId: baselineId || null,
      bypassCache,
      stopEarly: stopFor ? { policy: stopFor, baselineId: baselineId || null } : null,
      maxCostUsd: budget ? Number(budget) : null,
      ...scorers,
    };
    if (await run({ input })) onClose();
  }
  return (
    <Dialog title={`Score ${experiment.name}`} description="Earlier runs are kept." onClose={onClose}>
      <QueryState view={view}>
        {({ project }) => (
          <Form
            needs="WRITE"
            onSubmit={submit}
            submitLabel="Start scoring"
            busy={busy || save.busy}
            error={save.error ?? error}
          >
            <Select
              label="Metrics set"
              value={setId}
              onChange={setSetId}
              disabled={evaluatorIds.length + kinds.length > 0}
              options={[
                {
                  value: '',
                  label:
                    unfinished.length > 0
                      ? `What stopped early: ${unfinished.join(', ')}`
                      : experiment.metricsSet
                        ? `${experiment.metricsSet.label} (pinned)`
                        : `${project?.defaultMetricsSet.label} (the project’s default)`,
                },
                ...(project?.metricsSets.nodes.map(({ id, label }) => ({ value: id, label })) ?? []),
              ]}
            />
            {setId === '' && (
              <FittingKinds
                experimentId={experiment.id}
                saved={project?.evaluators.nodes.map(({ name }) => name) ?? []}
                chosen={kinds}
                onChange={setKinds}
              />
            )}
            <p className="muted">
              Or only some <Link to={`${path}/settings`}>saved evaluators</Link>
              {project?.evaluators.nodes.length ? ':' : '. This project has none yet.'}
            </p>
            {project?.evaluators.nodes.map(({ id, name, kind }) => (
              <Checkbox
                key={id}
                label={
                  <>
                    {name} {kind !== name && <small>{kind}</small>}
                  </>
                }
                checked={evaluatorIds.includes(id)}
                onChange={(on) =>
                  setEvaluatorIds(on ? [...evaluatorIds, id] : evaluatorIds.filter((each) => each !== id))
                }
              />
            ))}
            <BaselineChoice experiment={experiment} value={baselineId} onChange={setBaselineId} />
            <StopEarlyChoice
              experimentId={experiment.id}
              hasBaseline={Boolean(baselineId || experiment.baseline)}
              value={stopFor}
              onChange={setStopFor}
            />
            <TextField
              label="Most to spend on judges, USD"
              type="number"
              min={0}
              step="any"
              placeholder="No limit"
              value={budget}
              onChange={setBudget}
            />
            <Checkbox
              label="Ask judges again, ignoring cached replies"
              checked={bypassCache}
              onChange={setBypassCache}
            />
          </Form>
        )}
      </QueryState>
    </Dialog>
  );
}
