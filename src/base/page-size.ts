/** The page size to try after one whose reply was too large. Undefined stands for the query's own, and then for none left. */
export function smallerPage(first: number | undefined): number | undefined {
  if (first === undefined) return 64;
  return first > 1 ? Math.ceil(first / 4) : undefined;
}
