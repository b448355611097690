// Gives each expected call a call of its own. `fits[e]` lists, in rising order, the calls that would do for expected call `e`.

/** For each expected call, the call that it was given. */
export type Matching = (number | undefined)[];

/**
 * A maximum matching, by Kuhn's augmenting paths. Taking the first call that fits is not enough: a loose expectation
 * could take the only call that a stricter one accepts.
 */
export function matchInAnyOrder(fits: number[][]): Matching {
  const matching: Matching = fits.map(() => undefined);
  const takenBy = new Map<number, number>();
  // A search that fails changes nothing, so the calls that it tried need no second try until one succeeds.
  const tried = new Set<number>();

  function canMove(call: number): boolean {
    const holder = takenBy.get(call);
    if (holder === undefined || tried.has(call)) return false;
    tried.add(call);
    return assign(holder);
  }

  function assign(expected: number): boolean {
    const call = fits[expected]?.find((one) => !takenBy.has(one)) ?? fits[expected]?.find(canMove);
    if (call === undefined) return false;
    takenBy.set(call, expected);
    matching[expected] = call;
    return true;
  }

  for (const expected of fits.keys()) if (assign(expected)) tried.clear();
  return matching;
}

interface Chain {
  expected: number;
  call: number;
  previous: Chain | undefined;
}

/** The longest common subsequence, by the method of Hunt and Szymanski. */
export function matchInOrder(fits: number[][]): Matching {
  // For each length, the chain of matches of that length which ends on the earliest call.
  const best: Chain[] = [];
  for (const [expected, calls] of fits.entries()) {
    let length = best.length;
    // From the last call down, so that one expected call cannot extend a chain that it has just joined.
    for (const call of calls.toReversed()) {
      while ((best[length - 1]?.call ?? -1) >= call) length--;
      if (best[length]?.call !== call) best[length] = { expected, call, previous: best[length - 1] };
    }
  }
  const matching: Matching = fits.map(() => undefined);
  for (let link = best.at(-1); link; link = link.previous) matching[link.expected] = link.call;
  return matching;
}
