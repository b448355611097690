import { ThumbsDown, ThumbsUp } from 'lucide-react';
import { type ReactNode, useEffect, useRef } from 'react';
import { Button } from '../../ui/button.tsx';
import { Evidence } from '../../ui/evidence.tsx';
import { TextArea } from '../../ui/form.tsx';
import { Card } from '../../ui/page.tsx';
import { useReviewKeys } from '../../ui/review-keys.ts';
import type { Verdict } from '../reviews/verdict-buttons.tsx';
import { ScoreBadge } from '../traces/scores.tsx';
import { type Queued, verdictOf } from './subject.tsx';

export interface Draft {
  comment: string;
  correctedExplanation: string;
}

interface VerdictCardProps {
  queued: Queued;
  draft: Draft;
  given?: Verdict;
  /** The verdict will settle a tie. */
  settles: boolean;
  onDraft(draft: Draft): void;
  onLeaveField(): void;
  onVerdict(verdict: Verdict): void;
  /** Further buttons. */
  actions: ReactNode;
  children: ReactNode;
}

/** What the judge said, and the reviewer's answer to it. */
export function VerdictCard(props: VerdictCardProps) {
  const { queued, draft, given, settles, onDraft, onLeaveField, onVerdict, actions, children } = props;
  const score = verdictOf(queued);
  const start = useRef<HTMLSpanElement>(null);
  const comment = useRef<HTMLTextAreaElement>(null);
  const corrected = useRef<HTMLTextAreaElement>(null);
  // One Tab then reaches the comment. A reader who is typing a filter keeps their place.
  useEffect(() => {
    if (!document.activeElement?.matches('input, [role=dialog] *')) start.current?.focus({ preventScroll: true });
  }, []);
  useReviewKeys({
    a: () => onVerdict('AGREE'),
    d: () => onVerdict('DISAGREE'),
    c: () => comment.current?.focus(),
    e: () => corrected.current?.focus(),
  });
  const unsaved = !given && Boolean(draft.comment || draft.correctedExplanation);
  return (
    <Card title={`The judge ${score.passed ? 'passed' : 'failed'} it`} actions={<ScoreBadge score={score} />}>
      {score.explanation && <p>{score.explanation}</p>}
      <Evidence metadata={score.metadata} />
      {score.judgeModel && <small>Judged by {score.judgeModel}</small>}
      {children}
      <div className="stack">
        {/* It is empty, since a dialog that closes would hand the focus on to a field inside it. */}
        <span className="visually-hidden" ref={start} tabIndex={-1} />
        <TextArea
          ref={comment}
          label="Comment"
          rows={2}
          value={draft.comment}
          onChange={(comment) => onDraft({ ...draft, comment })}
          onBlur={onLeaveField}
        />
        <TextArea
          ref={corrected}
          label="Corrected explanation"
          placeholder="What the judge should have said"
          rows={2}
          value={draft.correctedExplanation}
          onChange={(correctedExplanation) => onDraft({ ...draft, correctedExplanation })}
          onBlur={onLeaveField}
        />
        <small>
          <kbd>C</kbd> comment, <kbd>E</kbd> explanation, <kbd>Esc</kbd> back to the keys.{' '}
          {unsaved && 'Your words are saved with your verdict.'} {settles && 'Your verdict settles the tie.'}
        </small>
        <div className="row verdicts">
          {(['AGREE', 'DISAGREE'] as const).map((verdict) => (
            <Button
              key={verdict}
              icon={verdict === 'AGREE' ? ThumbsUp : ThumbsDown}
              aria-pressed={given === verdict}
              onClick={() => onVerdict(verdict)}
            >
              {verdict === 'AGREE' ? 'Agree' : 'Disagree'} <kbd>{verdict[0]}</kbd>
            </Button>
          ))}
          {actions}
        </div>
      </div>
    </Card>
  );
}
