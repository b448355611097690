/** Runs in the page. It names whatever is cut off with no sign of it, or reaches out of its card. */
export function findClipped() {
  const faults = new Set();
  const name = (element) => `<${element.localName} class="${element.className}"> ${element.textContent.slice(0, 50)}`;
  if (document.documentElement.scrollWidth > innerWidth) faults.add('The page scrolls sideways');
  for (const element of document.querySelectorAll('main *')) {
    const isWider = element.clientWidth > 1 && element.scrollWidth > element.clientWidth + 1;
    if (!isWider || !(element instanceof HTMLElement) || element.matches('input, select, textarea')) continue;
    const { overflowX, textOverflow } = getComputedStyle(element);
    if (overflowX === 'visible') {
      if (element.matches('.card')) faults.add(`Reaches out of its card: ${name(element)}`);
    } else if (overflowX === 'auto' || overflowX === 'scroll') {
      const isTable = element.matches('[role=table], :has(table)');
      if (isTable && !element.previousElementSibling?.matches('.sideways-hint'))
        faults.add(`Hides columns with no hint: ${name(element)}`);
    } else if (textOverflow !== 'ellipsis' || element.closest('.numeric:not([role=columnheader])'))
      faults.add(`Is cut off: ${name(element)}`);
  }
  return [...faults];
}
