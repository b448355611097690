import { Hourglass } from 'lucide-react';
import { Navigate, useParams } from 'react-router';
import { graphql } from '../../../sdk/graphql.ts';
import { useView } from '../../api/hooks.ts';
import { useProject } from '../../shell/project.ts';
import { Empty, QueryState } from '../../ui/states.tsx';

const Run = graphql(`
  query LangfuseRun($slug: String!, $runId: String!) { project(slug: $slug) { langfuseRun(runId: $runId) { id } } }
`);

/** Langfuse's SDK prints a run's link before it has sent the spans that make the experiment. */
export function LangfuseRunPage() {
  const { slug, path } = useProject();
  const { runId = '' } = useParams();
  const view = useView(Run, { slug, runId }, { pollMs: 2_000 });
  return (
    <QueryState view={view}>
      {({ project }) =>
        project?.langfuseRun ? (
          <Navigate to={`${path}/experiments/${project.langfuseRun.id}`} replace />
        ) : (
          <Empty title="Waiting for this run" icon={Hourglass}>
            It opens once its spans have arrived. If they do not, flush the span processor before your program ends.
          </Empty>
        )
      }
    </QueryState>
  );
}
