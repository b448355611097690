// Which large parts a pinned evaluator asks for. Under `by_eval_type` that differs from sample to sample.
import { ExpectedError, orRefusal } from '../base/errors.ts';
import { canonicalJson, type Json, type JsonObject } from '../base/json.ts';
import { groupBy } from '../base/lists.ts';
import type { Sample } from '../plugin/index.ts';
import { LARGE_PARTS, partsAskedFor } from '../plugin-host/large-parts.ts';
import { ASSERTIONS } from './assertions.ts';
import { choiceFor } from './by-eval-type.ts';
import type { ReadyEvaluator } from './evaluate.ts';
import type { Part } from './large-parts.ts';
import { type Pin, pluginsOf, type Runtime } from './pin.ts';

type Choice = { kind: string; config: JsonObject };

/** 0.1.0 had these judges and no transcripts, so one that cannot be read must not turn their results into errors. */
const CHAT_JUDGES = ['resolution', 'conversation_consistency'];
const IN_METADATA: Part = 'outputMetadata.transcript';
const namesTranscript = (value: Json | undefined): boolean => JSON.stringify(value ?? null).includes('transcript');

export function partsAskedBy({ plugins }: Runtime, pin: Pin): ReadyEvaluator['partsFor'] {
  async function partsOf({ kind, config }: Choice): Promise<Part[]> {
    const pinned = pluginsOf(pin).find((part) => part.kind === kind);
    const plugin = (await plugins.versions()).findLast(
      (known) => known.kind === kind && (!pinned || known.sourceHash === pinned.sourceHash),
    );
    if (!plugin) return [];
    if (plugin.builtIn && CHAT_JUDGES.includes(kind) && !config.whole_transcript) return ['transcript if readable'];
    if (plugin.reads !== 'by config') {
      const declared = partsAskedFor(plugin.needs, plugin.reads);
      const looks = plugin.builtIn
        ? kind === ASSERTIONS && namesTranscript(config)
        : plugin.namesTranscript || namesTranscript(config);
      return looks && !declared.includes('transcript') ? [...declared, IN_METADATA] : declared;
    }
    // The evaluator itself reports a config that it refuses. Should it run after all, it must not lack a part.
    const configured = await orRefusal(() => plugins.configure(kind, config, plugin.sourceHash));
    return configured instanceof ExpectedError ? [...LARGE_PARTS] : partsAskedFor(plugin.needs, configured.reads);
  }

  let own: Part[] | undefined;
  return async (samples) => {
    const asked = new Map<Sample, Part[]>();
    const give = (group: Sample[], kind: string, parts: Part[]): void => {
      for (const sample of group) {
        // An item's own assertions may hold code.
        const all = kind === ASSERTIONS && namesTranscript(sample.metadata.assert) ? [...parts, IN_METADATA] : parts;
        if (all.length > 0) asked.set(sample, all);
      }
    };
    if (!pin.parts) {
      own ??= await partsOf(pin);
      give(samples, pin.kind, own);
      return asked;
    }
    for (const group of groupBy(samples, (sample) => canonicalJson(choiceFor(pin.config, sample))).values()) {
      const choice = group[0] && choiceFor(pin.config, group[0]);
      if (choice) give(group, choice.kind, await partsOf(choice));
    }
    return asked;
  };
}
