import { builder } from './builder.ts';
import './scalars.ts';

builder.queryType({ description: 'Every query starts from a project or from the id of an object.' });
builder.mutationType({ description: 'Each mutation makes all of its changes or none of them.' });
builder.subscriptionType({ description: 'Subscriptions send live updates over graphql-ws or server-sent events.' });
