import SchemaBuilder, { BasePlugin, type PothosOutputFieldConfig, type SchemaTypes } from '@pothos/core';
import type { GraphQLFieldResolver } from 'graphql';
import { cleanText } from '../base/clean.ts';
import { requireScope, type Scope } from './access.ts';
import type { Context } from './context.ts';
import { confineToProject } from './project-guard.ts';

declare global {
  namespace PothosSchemaTypes {
    interface Plugins<Types extends SchemaTypes> {
      boundary: BoundaryPlugin<Types>;
    }
  }
}

declare module 'graphql' {
  interface GraphQLFieldExtensions<_TSource, _TContext, _TArgs> {
    /** What a key needs for this field. Without it, the type's scope; without that, WRITE for a mutation or else READ. */
    scope?: Scope | 'ANY';
    /** A root field that takes no id, and shows a project's key nothing of other projects. */
    forProjectKeys?: boolean;
    /** The field treats another project's id as unknown, where other fields answer FORBIDDEN. */
    hidesOtherProjects?: boolean;
  }
}

type Resolver = GraphQLFieldResolver<unknown, object, object>;

/** A subscription outlives the request that authenticated it, so the caller's access is checked at each event. */
function whileAllowed(events: AsyncIterable<unknown>, { caller }: Context): AsyncIterableIterator<unknown> {
  const source = events[Symbol.asyncIterator]();
  const end = async (): Promise<IteratorResult<unknown>> =>
    (await source.return?.()) ?? { done: true, value: undefined };
  return {
    async next() {
      const event = await source.next();
      if (event.done) return event;
      await caller.confirm?.().catch(async (error: unknown) => {
        await end();
        throw error;
      });
      return event;
    },
    return: end,
    [Symbol.asyncIterator]() {
      return this;
    },
  };
}

/** Checks the caller and cleans the arguments. It wraps every resolver, so that no field can be left out. */
class BoundaryPlugin<Types extends SchemaTypes> extends BasePlugin<Types> {
  override wrapResolve(resolve: Resolver, field: PothosOutputFieldConfig<Types>): Resolver {
    const { parentType, name, extensions } = field;
    const declared = extensions?.scope ?? this.buildCache.getTypeConfig(parentType).extensions?.scope;
    const scope = (declared ?? (parentType === 'Mutation' ? 'WRITE' : 'READ')) as Scope | 'ANY';
    const action = `${parentType}.${name}`;
    const needsGuard = Object.keys(field.args).length > 0 || ['Query', 'Mutation', 'Subscription'].includes(parentType);
    return (parent, args, context, info) => {
      const { caller } = context as Context;
      requireScope(caller, scope, action);
      if (!needsGuard) return resolve(parent, args, context, info);
      const proceed = (): unknown => resolve(parent, cleanText(args), context, info);
      return caller.projectId === undefined
        ? proceed()
        : confineToProject(context as Context, args, info).then(proceed);
    };
  }

  override wrapSubscribe(subscribe: Resolver | undefined, field: PothosOutputFieldConfig<Types>): Resolver | undefined {
    if (!subscribe) return undefined;
    const guarded = this.wrapResolve(subscribe, field);
    return async (parent, args, context, info) =>
      whileAllowed((await guarded(parent, args, context, info)) as AsyncIterable<unknown>, context as Context);
  }
}

SchemaBuilder.registerPlugin('boundary', BoundaryPlugin);

export const BOUNDARY_PLUGIN = 'boundary';
