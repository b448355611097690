// The steps of testing a judge, which `evalgraph test-judge` takes too.
import type { AnyVariables, TypedDocumentNode } from 'urql';
import { graphql, type SchemaType } from '../../../sdk/graphql.ts';
import { client, errorText } from '../../api/client.ts';

const Save = graphql(`
  mutation SaveJudgeDataset($input: SaveJudgeDatasetInput!) {
    saveJudgeDataset(input: $input) { dataset { id } itemCount recorded { id } leftOut { reason count } }
  }
`);
const Prepare = graphql('mutation PrepareJudgeTest($id: ID!) { prepareJudgeTest(datasetId: $id) { id } }');
const Score = graphql(
  'mutation ScoreWithJudge($input: ScoreExperimentInput!) { scoreExperiment(input: $input) { id } }',
);
const Progress = graphql(`
  subscription JudgeProgress($id: ID!) { scoringProgress(id: $id) { status error done total runs { id } } }
`);
const Record = graphql(
  'mutation RecordJudgeVerdicts($input: RecordJudgeVerdictsInput!) { recordJudgeVerdicts(input: $input) { id } }',
);

export type Judge = SchemaType<'PlannedEvaluatorInput'>;
export type Step = { judge: string; done: number; total: number };

async function send<Data, Variables extends AnyVariables>(
  mutation: TypedDocumentNode<Data, Variables>,
  variables: NoInfer<Variables>,
): Promise<Data> {
  const { data, error } = await client.mutation(mutation, variables);
  if (error || !data) throw new Error(error && errorText(error));
  return data;
}

export const saveLabels = async (input: SchemaType<'SaveJudgeDatasetInput'>) =>
  (await send(Save, { input })).saveJudgeDataset;

/** Gives the id of the scoring's run, once that is complete. */
function finished(id: string, onProgress: (progress: Omit<Step, 'judge'>) => void): Promise<string> {
  return new Promise((resolve, reject) => {
    const following = client.subscription(Progress, { id }).subscribe(({ data, error }) => {
      const scoring = data?.scoringProgress;
      if (scoring && !error) onProgress(scoring);
      if (!error && (scoring?.status === 'QUEUED' || scoring?.status === 'RUNNING')) return;
      following.unsubscribe();
      const run = scoring?.status === 'COMPLETED' && scoring.runs[0];
      if (run) resolve(run.id);
      else reject(new Error(error ? errorText(error) : (scoring?.error ?? 'The judge gave no verdicts.')));
    });
  });
}

/** Has a judge score the labelled outputs, and gives the id of the experiment that holds its verdicts. */
export async function askJudge(
  datasetId: string,
  judge: Judge,
  { role, maxCostUsd }: { role: 'old' | 'new'; maxCostUsd: number | null },
  onStep: (step: Step) => void,
): Promise<string> {
  const name = `${judge.name} (${role})`;
  const { prepareJudgeTest: subjects } = await send(Prepare, { id: datasetId });
  const { scoreExperiment } = await send(Score, {
    input: { experimentId: subjects.id, evaluators: [judge], maxCostUsd },
  });
  const runId = await finished(scoreExperiment.id, (progress) => onStep({ ...progress, judge: name }));
  return (await send(Record, { input: { datasetId, runId, name } })).recordJudgeVerdicts.id;
}
