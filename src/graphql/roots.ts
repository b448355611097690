import { builder } from './builder.ts';
import './scalars.ts';

builder.queryType({ description: 'Everything starts from a project or an id.' });
builder.mutationType({ description: 'Each mutation is all or none.' });
builder.subscriptionType({ description: 'Live state, over graphql-ws or server-sent events.' });
