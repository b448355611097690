import type { PluginInfo } from '../../plugin-host/types.ts';
import type { OutputInput } from '../../runner/run-tasks.ts';
import type { Api } from '../api.ts';
import { EvalgraphError, hasCode } from '../errors.ts';
import { graphql, type SchemaType } from '../graphql.ts';

const Record = graphql(`mutation RecordOutputs($input: RecordOutputsInput!) { recordOutputs(input: $input) { id } }`);
const RecordResults = graphql(
  `mutation RecordResults($input: RecordResultsInput!) { recordResults(input: $input) { id skipReason baseline { id } } }`,
);

/** An output that the server refuses becomes a failed one that says why, and the others are still saved. */
export async function saveOutputs(api: Api, experimentId: string, outputs: OutputInput[]): Promise<void> {
  try {
    await api.request(Record, { input: { experimentId, outputs } }, { repeatable: true });
  } catch (error) {
    if (error instanceof EvalgraphError && error.applied) return;
    const [only, other] = outputs;
    if (!only || !hasCode(error, 'BAD_USER_INPUT', 'BAD_REQUEST', 'LIMIT_EXCEEDED') || error.busy) throw error;
    if (other) {
      await saveOutputs(api, experimentId, outputs.slice(0, outputs.length >> 1));
      return saveOutputs(api, experimentId, outputs.slice(outputs.length >> 1));
    }
    const { itemKey, trial, traceId, spanId, simulation } = only;
    const reason = `The output could not be stored. ${error.message.slice(-500)}`;
    const failed = { itemKey, trial, traceId, spanId, simulation, error: reason };
    await api.request(Record, { input: { experimentId, outputs: [failed] } }, { repeatable: true });
  }
}

export const directionsOf = ({
  betterWhen = {},
}: Pick<PluginInfo, 'betterWhen'>): SchemaType<'MeasureDirectionInput'>[] =>
  Object.entries(betterWhen).map(([name, direction]) => ({
    name,
    direction: direction === 'lower' ? 'LOWER' : 'HIGHER',
  }));

/** Every result that is saved here comes from the evaluation core, whose samples have their reasoning split off. */
export const saveResults = (api: Api, input: SchemaType<'RecordResultsInput'>) =>
  api.request(RecordResults, { input: { ...input, reasoningSplit: true } }, { repeatable: true });
