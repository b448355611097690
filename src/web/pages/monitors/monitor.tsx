import { graphql, type ResultOf } from '../../../sdk/graphql.ts';
import { Badge, type Tone } from '../../ui/badge.tsx';
import { sentenceCase } from '../../ui/format.ts';

export const POLL_MS = 5_000;

export const MonitorFields = graphql(`
  fragment MonitorFields on Monitor {
    id name revision state summary rule checkedUntil figure scoreName scale { worst best } percentile filter bound
    earlier { from to tolerance } unit quietSeconds silenceSeconds falseAlarmsPerYear webhookHost webhookFormat
    lastTrafficAt trafficHasStopped
  }
`);

export type Monitor = ResultOf<typeof MonitorFields>;

const TONES: Record<Monitor['state'], Tone> = {
  OK: 'good',
  FIRING: 'bad',
  UNCERTAIN: 'unsure',
  TOO_LITTLE_DATA: 'unsure',
  BEHIND: 'unsure',
  PAUSED: 'neutral',
};

export function StateBadge({ state, trafficHasStopped }: Pick<Monitor, 'state'> & { trafficHasStopped?: boolean }) {
  return (
    <>
      <Badge tone={TONES[state]}>{state === 'OK' ? state : sentenceCase(state)}</Badge>
      {trafficHasStopped && <Badge tone="unsure">Traffic has stopped</Badge>}
    </>
  );
}
