import { Download } from 'lucide-react';
import { useState } from 'react';
import { graphql } from '../../../sdk/graphql.ts';
import { client, errorText } from '../../api/client.ts';
import { Button } from '../../ui/button.tsx';
import { Notice } from '../../ui/states.tsx';
import type { Experiment } from './experiment.ts';

const Report = graphql(`
  query ExperimentReport($id: ID!) { node(id: $id) { __typename ... on Experiment { report(client: CLI) { html markdown } } } }
`);

/** Saves the report that the commands print. */
export function ReportButtons({ experiment: { id, name } }: { experiment: Experiment }) {
  const [error, setError] = useState<string>();
  async function save(format: 'html' | 'markdown', extension: string) {
    const answer = await client.query(Report, { id });
    setError(answer.error && errorText(answer.error));
    if (answer.data?.node?.__typename !== 'Experiment') return;
    const href = URL.createObjectURL(new Blob([answer.data.node.report[format]]));
    Object.assign(document.createElement('a'), { href, download: `${name}.${extension}` }).click();
    URL.revokeObjectURL(href);
  }
  return (
    <div className="row end">
      <Notice tone="bad">{error}</Notice>
      <Button icon={Download} onClick={() => save('markdown', 'md')}>
        Export the report as Markdown
      </Button>
      <Button icon={Download} onClick={() => save('html', 'html')}>
        Export the report as HTML
      </Button>
    </div>
  );
}
