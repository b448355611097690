import type { Command } from 'commander';
import { badInput } from '../../base/errors.ts';
import { createLogger } from '../../base/log.ts';
import { counted } from '../../base/words.ts';
import { dataOption, examples, type StorageOptions, storageSettings } from '../options.ts';

export function moveCommand(program: Command): void {
  program
    .command('move')
    .summary('copy the embedded database to a Postgres server')
    .description('Copies the embedded database to the empty one at DATABASE_URL, and leaves the folder as it is.')
    .addOption(dataOption('folder of the embedded database'))
    .addHelpText('after', examples('move --data .evalgraph'))
    .action(async (options: StorageOptions) => {
      const { dataDir, databaseUrl } = storageSettings(options);
      if (!databaseUrl) throw badInput('Set DATABASE_URL to the empty database that the data should move to.');
      const { moveToServer } = await import('../../server/move.ts');
      const rows = await moveToServer(dataDir, databaseUrl, createLogger('warn'));
      console.log(`Copied ${counted(rows, 'row')}. Keep DATABASE_URL set from now on.`);
    });
}
