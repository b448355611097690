// The entry of the thread that runs PGlite. The parent sends a port for each connection, and 'stop' to shut it down.
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { messageOf } from '../../base/errors.ts';
import { openBackend } from './backend.ts';
import { Bridge } from './bridge.ts';
import { PortSocket } from './port-socket.ts';
import { doNextChore, Upkeep } from './upkeep.ts';

export type ThreadData = { folder: string };
export type ThreadEvent = { type: 'ready' } | { type: 'upkeepFailed'; message: string };

if (!parentPort) throw new Error('This file is the entry of a worker thread.');
const parent = parentPort;
const tell = (event: ThreadEvent): void => parent.postMessage(event);
const { folder }: ThreadData = workerData;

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

tell({ type: 'ready' });
await new Promise<void>((stop) => {
  parent.on('message', (message: MessagePort | 'stop') =>
    message === 'stop' ? stop() : bridge.accept(new PortSocket(message)),
  );
});

upkeep.stop();
bridge.disconnectAll();
// Closing writes a checkpoint, which spares the next start from replaying the log.
await bridge.exclusively(() => backend.close());
process.exit(0);
