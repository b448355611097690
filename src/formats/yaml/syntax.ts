import { Composer, type CST, type Document, Lexer, type LineCounter, Parser } from 'yaml';
import { limitExceeded } from '../../base/errors.ts';
import { grouped, MAX_DEPTH } from '../limits.ts';

/** The parser holds a few hundred bytes for each token, so the limit on file size does not bound its memory. */
const MAX_TOKENS = 2_000_000;
/** The parser's stack also holds the document and the value at hand. */
const MAX_OPEN_NODES = MAX_DEPTH + 10;

function checkTokenCount(source: string, name: string): void {
  // A character gives two tokens at most.
  if (source.length <= MAX_TOKENS / 2) return;
  let tokens = 0;
  for (const _ of new Lexer().lex(source)) {
    if (++tokens > MAX_TOKENS)
      throw limitExceeded(
        `${name}: the file has over ${grouped(MAX_TOKENS)} YAML tokens. Split it, or use JSON Lines.`,
      );
  }
}

function* syntaxTrees(source: string, name: string, lines: LineCounter): Generator<CST.Token> {
  const parser = new Parser(lines.addNewLine);
  lines.addNewLine(0);
  for (const token of new Lexer().lex(source)) {
    yield* parser.next(token);
    if (parser.stack.length > MAX_OPEN_NODES)
      throw limitExceeded(
        `${name}, line ${lines.lineStarts.length}: this is nested more than ${MAX_DEPTH} levels deep.`,
      );
  }
  yield* parser.end();
}

/** Does what the library's `parseAllDocuments` does, a step at a time, so that a limit stops it before memory runs out. */
export function yamlDocuments(source: string, name: string, lines: LineCounter): Iterable<Document.Parsed> {
  checkTokenCount(source, name);
  const composer = new Composer({ uniqueKeys: false, schema: 'core' });
  return composer.compose(syntaxTrees(source, name, lines), true, source.length);
}
