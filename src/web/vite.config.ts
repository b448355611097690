import { defineConfig } from 'vite';

export default defineConfig({
  build: {
    outDir: '../../dist/web',
    emptyOutDir: true,
    // The content security policy allows no data: fonts.
    assetsInlineLimit: 0,
    license: { fileName: 'licenses.md' },
    chunkSizeWarningLimit: 1_000,
    // "use client" means nothing without a server that renders.
    rolldownOptions: { onwarn: (warning, warn) => warning.code === 'MODULE_LEVEL_DIRECTIVE' || warn(warning) },
  },
  // `npx vite src/web` reloads as you edit, beside a running `evalgraph serve`.
  server: { proxy: { '^/(graphql|downloads/)': { target: 'http://127.0.0.1:4000', ws: true } } },
});
