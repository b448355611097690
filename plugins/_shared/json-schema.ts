import { createRequire } from 'node:module';
import type { Ajv, ValidateFunction } from 'ajv';
import type { FormatsPlugin } from 'ajv-formats';
import { cached } from './compiling.ts';
import { quote } from './text.ts';

// Ajv is slow to load and most runs never use it, so it is required at the first schema.
const load = createRequire(import.meta.url);

function ajvFor(dialect: string): typeof Ajv {
  if (dialect.includes('draft-07')) return load('ajv');
  return load(dialect.includes('2019-09') ? 'ajv/dist/2019.js' : 'ajv/dist/2020.js');
}

/** Gives a function that compiles a JSON Schema. If `strict`, an unknown keyword or format is an error. */
export function schemaCompiler({ strict }: { strict: boolean }): (schema: object) => ValidateFunction {
  const compileText = cached((json): ValidateFunction => {
    const schema = JSON.parse(json);
    // An asynchronous validator returns a promise, which would read as a pass.
    if (schema.$async) throw new Error('"$async" is not part of JSON Schema. Remove it.');
    const ajv = new (ajvFor(String(schema.$schema)))({
      strictSchema: strict,
      strictTypes: false,
      strictTuples: false,
      allowMatchingProperties: true,
      ownProperties: true,
      logger: false,
    });
    const addFormats: FormatsPlugin = load('ajv-formats');
    return addFormats(ajv).compile(schema);
  });
  return (schema) => compileText(JSON.stringify(schema));
}

/** Why the last value was refused. `pointer` is a JSON Pointer, which is empty for the whole value. */
export function faultOf({ errors }: ValidateFunction): { pointer: string; cause: string } {
  // Validation stops at the first fault, whose own error comes after those of any alternatives it tried.
  const { instancePath = '', message, params } = errors?.at(-1) ?? {};
  const detail = params?.additionalProperty ?? params?.unevaluatedProperty ?? params?.allowedValues;
  return { pointer: instancePath, cause: `${message}${detail === undefined ? '' : `: ${quote(detail)}`}` };
}
