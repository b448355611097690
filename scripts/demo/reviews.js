import { isInvented } from './application.js';

const AUDIT_SIZE = 80;
/** The rest of the audit is left for the visitor. */
const REVIEWED = 60;

/** No person takes part: the demo knows which answers it embroidered, and signs its reviews as simulated. */
export async function review({ projectId, read, mutate }) {
  const { judgeCalibrations } = await read('judgeCalibrations { kind judgeModel promptVersion latestAudit { id } }');
  const { kind, judgeModel, promptVersion, latestAudit } = judgeCalibrations.find(
    (judge) => judge.kind === 'groundedness',
  );
  if (latestAudit) return;

  await mutate('createAudit', { projectId, judge: { kind, model: judgeModel, promptVersion }, size: AUDIT_SIZE });
  const { audits } = await read(
    `audits(first: 1) { nodes { scores(first: ${REVIEWED}) { nodes { id passed liveInteraction { answer } } } } }`,
  );
  for (const { id, passed, liveInteraction } of audits.nodes[0].scores.nodes) {
    await mutate('reviewScore', {
      scoreId: id,
      verdict: passed === isInvented(liveInteraction.answer) ? 'DISAGREE' : 'AGREE',
      reviewer: 'simulated',
      comment: 'Simulated by the demo. No person reviewed this.',
    });
  }
}
