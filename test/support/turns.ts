import { newTraceId, send, span } from './traces.ts';

function spanOf(traceId, { release, user, session, model, cost, input, output, at, ms, failed, attributes }) {
  const given = Object.entries({
    'service.version': release,
    'user.id': user,
    'session.id': session,
    'input.value': input,
    'output.value': output,
    ...((model || cost) && {
      'openinference.span.kind': 'LLM',
      'llm.model_name': model ?? 'small',
      'llm.token_count.prompt': 10,
      'llm.cost.total': cost,
    }),
    ...attributes,
  }).filter(([, value]) => value !== undefined);
  return span(traceId, 1, 0, Object.fromEntries(given), { at, ms, ...(failed && { status: { code: 2 } }) });
}

/** Sends a trace of one span for each turn, then its `scores`: values, or a score's fields, by name. Gives the trace ids. */
export async function sendTurns(project, turns) {
  const traceIds = turns.map(newTraceId);
  await send(project, ...turns.map((turn, at) => spanOf(traceIds[at], turn)));
  const scores = turns.flatMap((turn, at) =>
    Object.entries(turn.scores ?? {}).map(([name, value]) => ({
      name,
      traceId: traceIds[at],
      ...(typeof value === 'object' ? value : { value }),
    })),
  );
  if (scores.length > 0) await project.api.mutate('recordScores', { projectId: project.id, scores });
  return traceIds;
}
