import { useState } from 'react';
import { Link } from 'react-router';
import { graphql } from '../../../sdk/graphql.ts';
import { useView } from '../../api/hooks.ts';
import { useProject } from '../../shell/project.ts';
import { Dialog } from '../../ui/dialog.tsx';
import { Form, Select, TextArea, TextField } from '../../ui/form.tsx';
import { counted, formatCount } from '../../ui/format.ts';
import { comparePath } from '../compare/change.tsx';
import { askJudge, type Judge, type Step, saveLabels } from './judge-test.ts';
import { LeftOut, type Queue } from './queue.tsx';

const Evaluators = graphql(`
  query JudgesToTest($slug: String!) { project(slug: $slug) { evaluators(first: 1000) { nodes { id name version kind } } } }
`);

type Tested = Awaited<ReturnType<typeof saveLabels>> & { address: string };

export function JudgeTestDialog({ queue, onClose }: { queue: Queue; onClose(): void }) {
  const { slug, path } = useProject();
  const evaluators = useView(Evaluators, { slug }).data?.project?.evaluators.nodes ?? [];
  const questions = queue.questions.filter(({ givesVerdict }) => givesVerdict);
  const [name, setName] = useState(questions[0]?.name ?? '');
  const [oldId, setOldId] = useState('');
  const [newId, setNewId] = useState('');
  const [rubric, setRubric] = useState('');
  const [budget, setBudget] = useState('');
  const [busy, setBusy] = useState(false);
  const [step, setStep] = useState<Step>();
  const [tested, setTested] = useState<Tested>();
  const recorded = questions.find((question) => question.name === name)?.judge;
  const isPair = queue.subject === 'PAIR';
  const saved = evaluators.map(({ id, name: label, version }) => ({ value: id, label: `${label} v${version}` }));

  function judgeOf(id: string): Judge {
    const evaluator = evaluators.find((one) => one.id === id);
    if (evaluator) return { id, name: evaluator.name, kind: evaluator.kind };
    const config = { [isPair ? 'criteria' : 'rubric']: rubric };
    return { name: `${name}_judge`, kind: isPair ? 'pairwise' : 'llm_judge', config };
  }
  async function test(): Promise<void> {
    const maxCostUsd = budget ? Number(budget) : null;
    const labels = await saveLabels({ queueId: queue.id, question: name, withRecorded: !oldId });
    const ask = (id: string, role: 'old' | 'new') =>
      askJudge(labels.dataset.id, judgeOf(id), { role, maxCostUsd }, setStep);
    const baseline = labels.recorded?.id ?? (await ask(oldId, 'old'));
    setTested({ ...labels, address: comparePath(path, await ask(newId, 'new'), baseline) });
  }
  function submit(): Promise<void> {
    setBusy(true);
    return test().finally(() => setBusy(false));
  }
  return (
    <Dialog
      title="Test a judge"
      description="Compares two judges by how often they agree with people."
      onClose={onClose}
    >
      {tested ? (
        <>
          <p role="status">The test is done, on {counted(tested.itemCount, 'label')} from people.</p>
          <LeftOut leftOut={tested.leftOut} />
          <div className="row end">
            <Link className="button" to={`${path}/datasets/${tested.dataset.id}`}>
              Open the dataset
            </Link>
            <Link className="button primary" to={tested.address}>
              See the verdict
            </Link>
          </div>
        </>
      ) : (
        <Form needs="WRITE" onSubmit={submit} submitLabel="Test it" busy={busy}>
          <Select
            label="Labels"
            value={name}
            onChange={setName}
            options={questions.map((question) => ({ value: question.name, label: question.prompt }))}
          />
          <Select
            label="Old judge"
            required={!recorded}
            value={oldId}
            onChange={setOldId}
            options={[
              { value: '', label: recorded ? `The verdicts that ${recorded} gave` : 'Choose an evaluator' },
              ...saved,
            ]}
          />
          <Select
            label="New judge"
            value={newId}
            onChange={setNewId}
            options={[{ value: '', label: 'A prompt that you type' }, ...saved]}
          />
          {!newId && (
            <TextArea
              label={isPair ? 'What makes one answer better' : 'What a good answer is like'}
              hint={`It is saved as the evaluator ${name}_judge.`}
              rows={5}
              required
              value={rubric}
              onChange={setRubric}
            />
          )}
          <TextField
            label="Most to spend on each judge, in US dollars"
            type="number"
            min={0}
            step="any"
            value={budget}
            onChange={setBudget}
          />
          {busy && step && (
            <>
              <progress aria-label={`Progress of ${step.judge}`} value={step.done} max={step.total || 1} />
              <small>
                {step.judge}: {formatCount(step.done)} of {formatCount(step.total)}
              </small>
            </>
          )}
        </Form>
      )}
    </Dialog>
  );
}
