// OpenTelemetry's general attributes, and Evalgraph's own.
import type { Convention } from './convention.ts';

export const general: Convention = {
  keys: {
    userId: ['user.id', 'enduser.id'],
    sessionId: ['session.id'],
    environment: ['deployment.environment.name', 'deployment.environment'],
    release: ['service.version'],
    searchQuery: ['evalgraph.retrieval.query', 'opengrade.retrieval.query', 'retrieval.query'],
  },
};
