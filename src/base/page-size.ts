/** The page size to try after a reply was too large. Omit `first` if it was the default. Undefined if it was 1. */
export function smallerPage(first?: number): number | undefined {
  if (first === undefined) return 64;
  return first > 1 ? Math.ceil(first / 4) : undefined;
}
