// The "plugins:" of evalgraph.yaml: where plugins come from, and what each source is granted.
import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { z } from 'zod';
import { readYamlFile } from '../formats/local-file.ts';
import { checkDocument } from '../formats/yaml/settings.ts';
import type { PluginHostOptions, PluginSource } from '../plugin-host/host.ts';
import { SECRET_NAME } from '../plugin-host/limits.ts';
import { privatePathsOf } from './private-paths.ts';

const pluginEntry = z.preprocess(
  (value) => (typeof value === 'string' ? { source: value } : value),
  z
    .strictObject({
      source: z.string(),
      secrets: z
        .array(z.string().regex(SECRET_NAME, 'must be the name of an environment variable, and not its value.'))
        .optional(),
      isolated: z.boolean().optional(),
      network: z.boolean().optional(),
      read: z.array(z.string()).optional(),
    })
    .superRefine((entry, context) => {
      // "network: false" on an ordinary source would promise what nothing enforces.
      for (const key of ['network', 'read'] as const)
        if (!entry.isolated && entry[key] !== undefined)
          context.addIssue({
            code: 'custom',
            path: [key],
            message: 'applies only with "isolated: true". Any other plugin can reach everything.',
          });
    }),
);

export const pluginsBlock = z.array(pluginEntry).optional();

export function sourcesOf(entries: z.output<typeof pluginsBlock>, folder: string): PluginSource[] {
  return (entries ?? []).map(({ source, read, ...grants }) => ({
    ...grants,
    // An entry that is not a folder beside the config file may be the name of a package.
    source: /^\./.test(source) || existsSync(resolve(folder, source)) ? resolve(folder, source) : source,
    read: read?.map((path) => resolve(folder, path)),
  }));
}

/** For a command that loads plugins of its own choosing, which the config's entries must still grant and confine. */
export async function pluginSettingsOf(
  settings: Parameters<typeof privatePathsOf>[0],
): Promise<Pick<PluginHostOptions, 'configured' | 'privatePaths'>> {
  const { configFile } = settings;
  const privatePaths = privatePathsOf(settings);
  if (!configFile) return { privatePaths };
  const schema = z.looseObject({ plugins: pluginsBlock }).nullish();
  const config = checkDocument(schema, await readYamlFile(configFile), configFile);
  return { configured: sourcesOf(config?.plugins, dirname(configFile)), privatePaths };
}
