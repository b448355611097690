import type { Sample, ToolCall } from 'evalgraph/plugin';

export const NOT_RECORDED =
  'The output records no tool calls. Record them or the transcript, with an empty list where none was made.';

/** Undefined where nothing says whether tools were called. A live trace has no empty list, and says so in its metadata. */
export const recordedCalls = ({ toolCalls, outputMetadata }: Sample): ToolCall[] | undefined =>
  toolCalls ?? (outputMetadata.called_no_tool === true ? [] : undefined);
