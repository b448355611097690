export default {
  kind: 'longer',
  version: '1',
  description: 'Prefers the longer answer.',
  needs: ['output', 'baselineOutput'],
  evaluate: ({ output, baselineOutput }) => (Math.sign(output.length - baselineOutput.length) + 1) / 2,
};
