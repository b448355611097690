FROM node:22-bookworm-slim AS build
WORKDIR /app
# Prisma's native engine is never used; naming another file stops its download.
ENV PRISMA_SCHEMA_ENGINE_BINARY=/bin/true CHECKPOINT_DISABLE=1
COPY . .
RUN npm ci && npm prune --omit=dev --ignore-scripts

FROM node:22-bookworm-slim
WORKDIR /app
ENV NODE_ENV=production
# For isolated plugins. The container must also be allowed to create namespaces: see docs/plugins.md.
RUN apt-get update && apt-get install -y --no-install-recommends bubblewrap && rm -rf /var/lib/apt/lists/*
COPY --from=build /app/package.json /app/schema.graphql /app/LICENSE ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
COPY --from=build /app/plugins plugins
COPY --from=build /app/python/src python/src
COPY --from=build /app/prisma/migrations prisma/migrations
COPY --from=build /app/examples examples
RUN chmod +x dist/cli/main.js && ln -s /app/dist/cli/main.js /usr/local/bin/evalgraph
# The embedded database's folder, for a container run without DATABASE_URL.
RUN install -d -m 700 -o node -g node .evalgraph
USER node
EXPOSE 4000
CMD ["evalgraph", "serve", "--host", "0.0.0.0", "--port", "4000"]
