import { graphql } from 'evalgraph';

const NAME = 'grounded-answers';
const SetMonitor = graphql('mutation ($input: SetMonitorInput!) { setMonitor(input: $input) { monitor { id } } }');

/** A monitor reads only what arrives after it was set. The short quiet time lets it fire while the demo starts. */
export function watchAnswers({ client, projectId }) {
  const watch = { figure: 'PASS_RATE', scoreName: 'groundedness', bound: 0.95, unit: 'TRACE', quietSeconds: 2 };
  return client.request(SetMonitor, {
    input: { projectId, name: NAME, filter: { environment: 'production' }, ...watch },
  });
}

export const awaitAlarm = ({ waitFor }) =>
  waitFor('the monitor to fire', 'monitors { name state }', ({ monitors }) =>
    monitors.some(({ name, state }) => name === NAME && state === 'FIRING'),
  );
