import SchemaBuilder, { BasePlugin, type PothosOutputFieldConfig, type SchemaTypes } from '@pothos/core';
import type { GraphQLFieldResolver } from 'graphql';
import { cleanText } from '../base/clean.ts';
import { requireScope, requireScopeSomewhere, type Scope } from './access.ts';
import type { Context } from './context.ts';
import { confineToProjects, enterProject, projectsOfParent } from './project-guard.ts';
import { whileAllowed } from './while-allowed.ts';

declare global {
  namespace PothosSchemaTypes {
    interface Plugins<Types extends SchemaTypes> {
      boundary: BoundaryPlugin<Types>;
    }
  }
}

declare module 'graphql' {
  interface GraphQLFieldExtensions<_TSource, _TContext, _TArgs> {
    /** What a caller needs for this field. Without it, the type's scope; without that, WRITE for a mutation or else READ. */
    scope?: Scope | 'ANY';
    /** A root field that takes no id, and shows nothing of the projects that its caller does not reach. */
    forProjectKeys?: boolean;
    /** The field treats another project's id as unknown, where other fields answer FORBIDDEN. */
    hidesOtherProjects?: boolean;
  }
}

type Resolver = GraphQLFieldResolver<unknown, object, object>;

/** The check of one field. It returns a promise only if it has to read the projects that the arguments name. */
type Check = (...given: Parameters<Resolver>) => Promise<void> | undefined;

const isRoot = (type: string): boolean => ['Query', 'Mutation', 'Subscription'].includes(type);

/** Checks the caller and cleans the arguments. It wraps every resolver, so that no field can be left out. */
class BoundaryPlugin<Types extends SchemaTypes> extends BasePlugin<Types> {
  #checkOf({ parentType, name, extensions, args }: PothosOutputFieldConfig<Types>): Check {
    const declared = extensions?.scope ?? this.buildCache.getTypeConfig(parentType).extensions?.scope;
    const scope = (declared ?? (parentType === 'Mutation' ? 'WRITE' : 'READ')) as Scope | 'ANY';
    const action = `${parentType}.${name}`;
    const hasParent = !isRoot(parentType);
    const namesProjects = !hasParent || Object.keys(args).length > 0;
    return (parent, values, context, info) => {
      const { caller } = context as Context;
      requireScopeSomewhere(caller, scope, action);
      if (!caller.projects) return undefined;
      if (caller.user && parentType === 'Project') enterProject((parent as { id: number }).id, info);
      if (hasParent && scope !== 'ANY' && !caller.scopes.has(scope))
        for (const projectId of projectsOfParent(parent, info)) requireScope(caller, scope, action, projectId);
      return namesProjects ? confineToProjects(context as Context, scope, values, info) : undefined;
    };
  }

  override wrapResolve(resolve: Resolver, field: PothosOutputFieldConfig<Types>): Resolver {
    const check = this.#checkOf(field);
    const hasArgs = Object.keys(field.args).length > 0;
    return (parent, args, context, info) => {
      const checking = check(parent, args, context, info);
      if (checking) return checking.then(() => resolve(parent, cleanText(args), context, info));
      return resolve(parent, hasArgs ? cleanText(args) : args, context, info);
    };
  }

  override wrapSubscribe(subscribe: Resolver | undefined, field: PothosOutputFieldConfig<Types>): Resolver | undefined {
    if (!subscribe) return undefined;
    const guarded = this.wrapResolve(subscribe, field);
    const check = this.#checkOf(field);
    return async (parent, args, context, info) => {
      const events = (await guarded(parent, args, context, info)) as AsyncIterable<unknown>;
      return whileAllowed(events, context as Context, () => check(parent, args, context, info));
    };
  }
}

SchemaBuilder.registerPlugin('boundary', BoundaryPlugin);

export const BOUNDARY_PLUGIN = 'boundary';
