import { graphql, type SchemaType } from '../../../sdk/graphql.ts';
import { useView } from '../../api/hooks.ts';
import { Badge } from '../../ui/badge.tsx';
import { QueryState } from '../../ui/states.tsx';

export type TaskType = SchemaType<'TaskType'>;

export const TASK_NAMES: Record<TaskType, string> = {
  GENERIC: 'Generic',
  RAG_QA: 'RAG questions',
  RAG_CHAT: 'RAG chat',
  CLASSIFICATION: 'Classification',
  AGENT_TOOLS: 'Agent with tools',
};

const TaskTypes = graphql(`
  query TaskTypes { taskTypes { taskType description fieldHints { field hint required } recommendedEvaluators } }
`);

export function TaskGuide({ taskType }: { taskType: TaskType | null }) {
  return (
    <QueryState view={useView(TaskTypes, {})}>
      {({ taskTypes }) => {
        const guide = taskTypes.find((each) => each.taskType === (taskType ?? 'GENERIC'));
        return (
          <>
            <p className="muted">{guide?.description}</p>
            <ul className="plain-list">
              {guide?.fieldHints.map(({ field, hint, required }) => (
                <li key={field}>
                  <p>
                    <code>{field}</code> {required && <Badge>Required</Badge>} <span className="muted">{hint}</span>
                  </p>
                </li>
              ))}
            </ul>
            <div className="row">
              <span className="label">Recommended evaluators</span>
              {guide?.recommendedEvaluators.map((kind) => (
                <Badge key={kind}>{kind}</Badge>
              ))}
            </div>
          </>
        );
      }}
    </QueryState>
  );
}
