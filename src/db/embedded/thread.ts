// The entry of the thread that runs PGlite. Any message from the parent asks it to shut down.
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { parentPort, workerData } from 'node:worker_threads';
import { messageOf } from '../../base/errors.ts';
import { openBackend } from './backend.ts';
import { Bridge } from './bridge.ts';
import { doNextChore, Upkeep } from './upkeep.ts';

export type ThreadData = { folder: string; socketPath: string };
export type ThreadEvent = { type: 'ready' } | { type: 'upkeepFailed'; message: string };

if (!parentPort) throw new Error('This file is the entry of a worker thread.');
const parent = parentPort;
const tell = (event: ThreadEvent): void => parent.postMessage(event);
const { folder, socketPath }: ThreadData = workerData;

const backend = await openBackend(folder);
const bridge = new Bridge(backend, () => upkeep.noteActivity());
const upkeep: Upkeep = new Upkeep(() =>
  bridge
    .exclusively(() => doNextChore(backend))
    .catch((error) => {
      tell({ type: 'upkeepFailed', message: messageOf(error) });
      return false;
    }),
);

// A thread that crashed leaves its socket behind.
rmSync(socketPath, { force: true });
const server = createServer((socket) => bridge.accept(socket)).listen(socketPath);
await once(server, 'listening');
tell({ type: 'ready' });

await once(parent, 'message');
upkeep.stop();
server.close();
bridge.disconnectAll();
// Closing writes a checkpoint, which spares the next start from replaying the log.
await bridge.exclusively(() => backend.close());
process.exit(0);
