// A whole paired comparison, 10,000 resamples and the p-value, of 100,000 pairs.
import { createStatsPool } from '../build/stats/pool.js';
import { seededRandom } from '../build/stats/random.js';
import { median, peerFigure, round, seconds } from './support.js';

const PAIRS = 100_000;
const random = seededRandom('benchmark');
const SCORES = {
  binary: () => Number(random() < 0.7),
  rubric: () => Math.floor(random() * 5) / 4,
  continuous: random,
};

export default async function bootstrap({ peers }) {
  const pool = createStatsPool();
  const rows = [];
  for (const [scores, draw] of Object.entries(SCORES)) {
    const side = () => Float64Array.from({ length: PAIRS }, draw);
    const pairs = { baseline: side(), candidate: side(), bounded: true };
    const times = [];
    for (let nth = 0; nth < (scores === 'continuous' ? 3 : 9); nth++)
      times.push(await seconds(() => pool.comparePairs(pairs)));
    const [time, peer] = [median(times), await peerFigure(peers, `bootstrap-${scores}`)];
    rows.push({ scores, seconds: round(time, 3), ...(peer && { peer, 'times as fast': round(peer / time, 1) }) });
  }
  await pool.close();
  return rows;
}
