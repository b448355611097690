import { strFromU8, strToU8, unzipSync, zipSync } from 'fflate';
import { expect, test } from 'vitest';
import { items, placedItems, workbook } from './files.ts';

const table = (input: string) => [
  ['id', 'input'],
  ['a', input],
];

async function editedSheet(edit: (xml: string) => string) {
  const parts = unzipSync(await workbook({ Cases: table('x') }));
  const path = 'xl/worksheets/sheet1.xml';
  return zipSync({ ...parts, [path]: strToU8(edit(strFromU8(parts[path] as Uint8Array))) });
}

test('number, date and boolean cells become the text that they show', async () => {
  const date = (iso: string) => ({ value: new Date(iso), format: 'dd/mm/yyyy hh:mm' });
  const values = [0, 0.1 + 0.2, true, date('2025-03-04T00:00:00Z'), date('2025-03-04T10:20:00Z'), ' 007 '];
  const file = await workbook({ Cases: [['input'], ...values.map((value) => [value])] });
  const inputs = (await items('a.xlsx', file)).map(({ input }) => input);
  expect(inputs).toEqual(['0', '0.3', 'TRUE', '2025-03-04', '2025-03-04T10:20:00', ' 007 ']);
});

test('the sheet with the table is found behind a sheet of notes, and rows keep their numbers', async () => {
  const file = await workbook({ Notes: [['Read me']], Cases: [['Title'], [null], ...table('x')] });
  expect(await placedItems('a.xlsx', file)).toEqual([{ place: 'a.xlsx, sheet "Cases", row 4', key: 'a', input: 'x' }]);
});

test('of several tables, one must be named', async () => {
  const file = await workbook({ Train: table('x'), Holdout: table('y') });
  await expect(items('a.xlsx', file)).rejects.toThrow(/several sheets.*"Train", "Holdout"/);
  await expect(items('a.xlsx', file, { sheet: 'Holdot' })).rejects.toThrow('Did you mean "Holdout"?');
  expect(await items('a.xlsx', file, { sheet: 'holdout' })).toEqual([{ key: 'a', input: 'y' }]);
});

test('an error cell is kept as its text', async () => {
  const file = await editedSheet((xml) => xml.replace(/<c r="B2".*?<\/c>/, '<c r="B2" t="e"><v>#N/A</v></c>'));
  expect(await items('a.xlsx', file)).toEqual([{ key: 'a', input: '#N/A' }]);
});

test('a stray cell in the far corner is refused before the sheet is filled in', async () => {
  const stray = '<row r="1048576"><c r="XFD1048576"><v>1</v></c></row></sheetData>';
  const file = await editedSheet((xml) => xml.replace('</sheetData>', stray));
  await expect(items('a.xlsx', file)).rejects.toThrow('Delete stray cells');
});

test('a workbook that unpacks to too much is refused by its directory', async () => {
  const file = Buffer.from(zipSync({ 'xl/big.xml': [new Uint8Array(16), { level: 0 }] }));
  // The directory gives a part's unpacked size 22 bytes before its name.
  file.writeUInt32LE(2 ** 30, file.lastIndexOf('xl/big.xml') - 22);
  await expect(items('a.xlsx', file)).rejects.toThrow('unpacks to over 256 MiB');
});
