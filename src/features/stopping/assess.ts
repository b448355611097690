// Puts the rules' findings on the items so far together into a verdict, if they settle one.
import { quoted } from '../../base/words.ts';
import type { Check } from '../releases/checks.ts';
import type { RuleName } from '../releases/release-check.ts';
import { OVERLAP } from '../releases/rules/overlap.ts';
import { EARLY_RULES, settleClusters } from './rules.ts';
import type { EarlyFinding, OpenCheck, Sample } from './sample.ts';

const STATISTICAL_RULES = new Set<string>(['minimumFindings', 'regressionFindings'] satisfies RuleName[]);

export interface Assessment {
  /** Undefined while the run must go on. */
  passed?: boolean;
  checks: Check[];
  open: string[];
  /** On what the verdict does not cover. */
  notes: string[];
  /** Why a pass cannot stop the run. */
  obstacles: string[];
}

/** Someone who mends the failures of a stopped run has mended the first items of its order, and perhaps no others. */
async function reusedSeedNotes({ db, stop: { seed }, candidate }: Sample): Promise<EarlyFinding[]> {
  const experiment = { datasetId: candidate.datasetId, id: { not: candidate.id } };
  const earlier = await db.earlyStop.findFirst({
    where: { seed, status: 'STOPPED', experiment },
    select: { experiment: { select: { name: true } } },
    orderBy: { id: 'desc' },
  });
  if (!earlier) return [];
  return [
    {
      note: `${quoted(earlier.experiment.name)} stopped early with the same seed, and so on the same first items. If its failures have been mended since, they flatter this pass. Leave the seed out for a fair sample.`,
    },
  ];
}

export async function assess(sample: Sample): Promise<Assessment> {
  const { whyNoPass } = sample.stop;
  const findings: EarlyFinding[] = await settleClusters(sample);
  const statistical: EarlyFinding[] = [];
  for (const [name, rule] of Object.entries(EARLY_RULES)) {
    const found = await rule(sample);
    findings.push(...found);
    if (STATISTICAL_RULES.has(name)) statistical.push(...found);
  }
  const settled = findings.filter((found): found is Check => 'status' in found);
  const open = findings.filter((found): found is OpenCheck => 'name' in found && !('status' in found));
  const failed = settled.some(({ status }) => status === 'FAILED');
  const passes = !whyNoPass && open.length === 0 && settled.some(({ name }) => name !== OVERLAP);
  // The risk that is stated covers the verdict, and not each rule that seems to pass beside a failure.
  const likely = failed ? settled.filter((check) => check.status === 'PASSED' && statistical.includes(check)) : [];
  if (passes && !failed) findings.push(...(await reusedSeedNotes(sample)));
  const sentence = (text: string): string => (text.endsWith('.') ? text : `${text}.`);
  return {
    passed: failed ? false : passes || undefined,
    checks: settled.filter((check) => !likely.includes(check)),
    open: [...new Set([...open, ...likely].map(({ name }) => name))],
    notes: findings.flatMap((found) => ('note' in found ? found.note : [])),
    obstacles: [
      ...(whyNoPass ? [`Only a failure stops this run early: if it passes, ${whyNoPass}.`] : []),
      ...open.flatMap(({ name, obstacle }) =>
        obstacle ? `${name} cannot pass early, so only a failure stops this run: ${sentence(obstacle)}` : [],
      ),
    ],
  };
}
