const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);

/**
 * Cohen's kappa of two raters. `matrix[a][b]` counts how often the first said a and the second b. Null when chance
 * alone would give full agreement, as when every label is a pass.
 */
export function cohensKappa(matrix: number[][]): number | null {
  const n = sum(matrix.flat());
  const agreed = sum(matrix.map((row, at) => row[at] ?? 0));
  const byChance = sum(matrix.map((row, at) => sum(row) * sum(matrix.map((other) => other[at] ?? 0))));
  return byChance === n * n ? null : (n * agreed - byChance) / (n * n - byChance);
}
