import { found } from '../../../base/errors.ts';
import { presentFields } from '../../../base/json.ts';
import { placed } from '../../../graphql/batch-input.ts';
import { builder, type InputFields } from '../../../graphql/builder.ts';
import { COLUMN_MAPPING, fileFields, ImportedColumn, RECOGNIZED_AS, readOptions } from '../../../graphql/file-types.ts';
import { idOf } from '../../../graphql/global-id.ts';
import { type OutputImport as Import, importOutputs } from '../import-outputs.ts';
import type { OutputDraft } from '../output-draft.ts';
import { recordOutputs } from '../record-outputs.ts';
import { Experiment } from './experiment.ts';
import { SimulationInput } from './simulation.ts';

export const DocumentInput = builder.inputType('DocumentInput', {
  description: 'Something that the application retrieved.',
  fields: (t) => ({
    id: t.string(),
    title: t.string(),
    text: t.string(),
    score: t.float(),
    metadata: t.field({ type: 'JSON' }),
  }),
});

export const ToolCallInput = builder.inputType('ToolCallInput', {
  description: 'A tool that the application called.',
  fields: (t) => ({
    name: t.string({ required: true }),
    arguments: t.field({ type: 'JSON' }),
    result: t.field({ type: 'JSON' }),
    success: t.boolean(),
  }),
});

const OutputInput = builder.inputType('OutputInput', {
  description: 'What the application did on one item. Fields that are left out keep what was recorded before.',
  fields: (t) => ({
    itemKey: t.string({ required: true }),
    trial: t.int({ description: 'Counts from 1, which is the default.' }),
    output: t.field({ type: 'JSON' }),
    documents: t.field({ type: [DocumentInput], description: 'What the application retrieved, best first.' }),
    toolCalls: t.field({ type: [ToolCallInput] }),
    transcript: t.field({
      type: 'JSON',
      description:
        "The whole conversation, as a list of messages in OpenAI's, Anthropic's or another known shape. `output` and `toolCalls` follow from it unless given.",
    }),
    latencyMs: t.float(),
    inputTokens: t.int(),
    outputTokens: t.int(),
    totalTokens: t.int(),
    costUsd: t.float(),
    attempts: t.int(),
    error: t.string({ description: 'Why the application gave no output. Empty text means no error.' }),
    metadata: t.field({ type: 'JSON', description: 'An object.' }),
    traceId: t.string(),
    spanId: t.string(),
    spanCount: t.int({
      description:
        'How many spans the task began, with its own. Send them first: if they have all arrived, the tool calls, transcript, tokens and cost that are left out here are taken from them.',
    }),
    simulation: t.field({ type: SimulationInput, description: 'For a conversation with a simulated user.' }),
  }),
});

const RecordOutputsInput = builder.inputType('RecordOutputsInput', {
  description: 'Outputs for one experiment.',
  fields: (t) => ({
    experimentId: t.globalID({ for: Experiment, required: true }),
    outputs: t.field({ type: [OutputInput], required: true }),
  }),
});

const OutputColumnMappingInput = builder.inputType('OutputColumnMappingInput', {
  description: COLUMN_MAPPING,
  fields: (t) => ({
    itemKey: t.string(),
    input: t.string({ description: 'Finds the item where the file has no keys.' }),
    output: t.string(),
    trial: t.string(),
    documents: t.string(),
    toolCalls: t.string(),
    transcript: t.string(),
    latencyMs: t.string(),
    inputTokens: t.string(),
    outputTokens: t.string(),
    totalTokens: t.string(),
    costUsd: t.string(),
    error: t.string(),
  }),
});

export function outputsFileFields(t: InputFields) {
  return {
    ...fileFields(t),
    columns: t.field({ type: OutputColumnMappingInput }),
    byPosition: t.boolean({
      description:
        'Pairs the first row with the first item, and so on, whatever their ids. The file needs one row for each item in each trial.',
    }),
  };
}

export const OUTPUT_WARNINGS =
  'What was accepted but is probably a mistake, such as an object where plain text is expected.';

const ImportOutputsInput = builder.inputType('ImportOutputsInput', {
  description: 'A file of outputs for one experiment.',
  fields: (t) => ({
    experimentId: t.globalID({ for: Experiment, required: true }),
    ...outputsFileFields(t),
    dryRun: t.boolean({ description: 'Checks everything and counts what would change, but writes nothing.' }),
  }),
});

export const OutputImport = builder.objectRef<Import>('OutputImport').implement({
  description: 'What a file of outputs did to an experiment or, in a dry run, would do.',
  fields: (t) => ({
    experiment: t.expose('experiment', { type: Experiment }),
    created: t.exposeInt('created'),
    updated: t.exposeInt('updated'),
    unchanged: t.exposeInt('unchanged'),
    columns: t.expose('columns', { type: [ImportedColumn] }),
    recognizedAs: t.exposeString('recognizedAs', { nullable: true, description: RECOGNIZED_AS }),
    warnings: t.exposeStringList('warnings', { description: OUTPUT_WARNINGS }),
  }),
});

/** GraphQL lets a client spell "not known" as null; stored documents and tool calls leave such fields out. */
export const withoutNulls = <Entry extends object>(entries: Entry[] | null | undefined): object[] | undefined =>
  entries?.map(presentFields<object>);

builder.mutationFields((t) => ({
  recordOutputs: t.field({
    type: Experiment,
    description:
      'Up to 5,000 outputs a call, all or none. Safe to repeat. Changing a value that has been scored is a CONFLICT; adding to a scored experiment makes its runs stale.',
    args: { input: t.arg({ type: RecordOutputsInput, required: true }) },
    async resolve(_, { input }, { db, traces }) {
      const experimentId = idOf(input.experimentId);
      const drafts = placed(input.outputs, 'outputs').map(
        (output) =>
          ({
            ...output,
            error: output.error || undefined,
            documents: withoutNulls(output.documents),
            toolCalls: withoutNulls(output.toolCalls),
            simulation: output.simulation && withoutNulls([output.simulation])?.[0],
          }) as OutputDraft,
      );
      const { projectId } = found(await db.experiment.findUnique({ where: { id: experimentId } }), 'experiment');
      // Read before the experiment is locked, since traces can be large.
      const filled = await traces.fill(db, projectId, drafts);
      return (await db.$transaction((tx) => recordOutputs(tx, experimentId, () => [filled]))).experiment;
    },
  }),
  importOutputs: t.field({
    type: OutputImport,
    description: 'Does what `recordOutputs` does, from a file of any length in any `FileFormat`, or an Inspect log.',
    args: { input: t.arg({ type: ImportOutputsInput, required: true }) },
    resolve: (_, { input }, { db }) =>
      db.$transaction((tx) =>
        importOutputs(tx, idOf(input.experimentId), input.file, { ...input, ...readOptions(input) }),
      ),
  }),
}));
