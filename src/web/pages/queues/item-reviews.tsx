import { Gavel } from 'lucide-react';
import { Badge } from '../../ui/badge.tsx';
import { answerIn } from './answer-form.tsx';
import type { Item } from './item.tsx';
import type { Question } from './queue.tsx';

/** Everyone's answers side by side, with a row for each question. */
export function ItemReviews({ item: { reviews, outcomes }, questions }: { item: Item; questions: Question[] }) {
  if (!reviews?.length) return null;
  const isTied = ({ name, type }: Question) =>
    type !== 'TEXT' && outcomes?.some(({ question, status }) => question.name === name && status === 'TIED');
  return (
    <table className="plain-table" aria-label="Reviews">
      <thead>
        <tr>
          <th>Question</th>
          {reviews.map(({ id, reviewer, settles }) => (
            <th key={id}>
              <bdi>{reviewer ?? 'Unnamed'}</bdi> {settles && <Badge icon={Gavel}>Settlement</Badge>}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {questions.map((question) => (
          <tr key={question.name}>
            <th>
              {question.prompt} {isTied(question) && <Badge tone="unsure">Tied</Badge>}
            </th>
            {reviews.map(({ id, answers }) => (
              <td key={id} className="instructions">
                {answerIn(answers, question.name)}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
