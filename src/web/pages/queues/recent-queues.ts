// "Add to queue" starts on the queue that this browser last set out to fill.
const STORED_AS = 'evalgraph.queues';
const MOST_KEPT = 20;

const recentIds = (): string[] => JSON.parse(localStorage.getItem(STORED_AS) ?? '[]');

export function rememberQueue(id: string): void {
  localStorage.setItem(STORED_AS, JSON.stringify([...new Set([id, ...recentIds()])].slice(0, MOST_KEPT)));
}

export function mostRecentOf<Queue extends { id: string }>(queues: Queue[]): Queue | undefined {
  return recentIds().flatMap((id) => queues.find((queue) => queue.id === id) ?? [])[0] ?? queues[0];
}
