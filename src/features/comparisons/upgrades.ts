// Tells the differences that an upgrade of Evalgraph makes from those that a user makes.
import type { Pin, Runtime } from '../../evaluation/pin.ts';
import { asEvaluator, type Settings, settingDifferences } from '../evaluators/settings.ts';

type Installed = Settings & Partial<Pick<Pin, 'uses' | 'parts'>>;

/** A judge's version stands for its prompt, and asking every question anew is left to the user. */
function atVersionOf(stored: Settings, installed: Installed | undefined): Settings {
  const follows = installed?.builtIn && !installed.uses?.includes('judge');
  return follows ? { ...stored, pluginVersion: installed.pluginVersion } : stored;
}

/** Whether the run differs only in having seen reasoning, or in the versions of built-ins that are no judges. */
export async function differsByUpgrade(runtime: Runtime, run: Settings, installed: Installed): Promise<boolean> {
  const stored = asEvaluator(run);
  const parts = (stored.parts as Settings[] | null | undefined)?.map((part) =>
    atVersionOf(
      part,
      installed.parts?.find(({ kind }) => kind === part.kind),
    ),
  );
  const upgraded = { ...atVersionOf(stored, installed), parts, sawReasoning: false };
  return (await settingDifferences(runtime, upgraded, installed)).length === 0;
}
