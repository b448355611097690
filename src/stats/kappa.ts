/** Cohen's kappa of two raters, with any number of categories. Null when chance alone would give full agreement. */
export function cohensKappa<Category>(pairs: readonly (readonly [Category, Category])[]): number | null {
  const n = pairs.length;
  const agreed = pairs.filter(([first, second]) => first === second).length;
  const timesGiven = (rater: 0 | 1, category: Category) => pairs.filter((pair) => pair[rater] === category).length;
  const byChance = [...new Set(pairs.flat() as Category[])].reduce(
    (sum, category) => sum + timesGiven(0, category) * timesGiven(1, category),
    0,
  );
  return byChance === n * n ? null : (n * agreed - byChance) / (n * n - byChance);
}
