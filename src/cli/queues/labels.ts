import { graphql, type ResultOf, type SchemaType } from '../../sdk/graphql.ts';
import type { Session } from '../../sdk/session.ts';
import { reportLeftOut } from './queue.ts';

const Save = graphql(`
  mutation SaveJudgeDataset($input: SaveJudgeDatasetInput!) {
    saveJudgeDataset(input: $input) { dataset { id name } itemCount leftOut { reason count example } recorded { id name } }
  }
`);

export const QUESTION_HELP = 'the question whose answers are the labels, if several give a verdict';

export async function saveLabels(
  { api }: Session,
  input: SchemaType<'SaveJudgeDatasetInput'>,
): Promise<ResultOf<typeof Save>['saveJudgeDataset']> {
  const { saveJudgeDataset: saved } = await api.request(Save, { input });
  reportLeftOut(saved.leftOut);
  return saved;
}
