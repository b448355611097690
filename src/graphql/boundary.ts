import SchemaBuilder, { BasePlugin, type PothosOutputFieldConfig, type SchemaTypes } from '@pothos/core';
import type { GraphQLFieldResolver } from 'graphql';
import { cleanText } from '../base/clean.ts';
import { requireScope, type Scope } from './access.ts';
import type { Context } from './context.ts';

declare global {
  namespace PothosSchemaTypes {
    interface Plugins<Types extends SchemaTypes> {
      boundary: BoundaryPlugin<Types>;
    }
  }
}

declare module 'graphql' {
  interface GraphQLFieldExtensions<_TSource, _TContext, _TArgs> {
    /** What a key needs for this field. Without it, a mutation needs WRITE and any other field READ. */
    scope?: Scope;
  }
}

type Resolver = GraphQLFieldResolver<unknown, object, object>;

/** Stands before every resolver, so that no field can be left out: checks the caller and cleans the arguments. */
class BoundaryPlugin<Types extends SchemaTypes> extends BasePlugin<Types> {
  override wrapResolve(resolve: Resolver, field: PothosOutputFieldConfig<Types>): Resolver {
    const scope =
      (field.extensions?.scope as Scope | undefined) ?? (field.parentType === 'Mutation' ? 'WRITE' : 'READ');
    const action = `${field.parentType}.${field.name}`;
    const hasArguments = Object.keys(field.args).length > 0;
    return (parent, args, context, info) => {
      requireScope((context as Context).caller, scope, action);
      return resolve(parent, hasArguments ? cleanText(args) : args, context, info);
    };
  }

  override wrapSubscribe(subscribe: Resolver | undefined, field: PothosOutputFieldConfig<Types>): Resolver | undefined {
    return subscribe && this.wrapResolve(subscribe, field);
  }
}

SchemaBuilder.registerPlugin('boundary', BoundaryPlugin);

export const BOUNDARY_PLUGIN = 'boundary';
