// Builds the playground, the frame page and the embed's loader together, so that they share their code and one wasm.

import { fileURLToPath } from "node:url";
import { defineConfig } from "vite";

const here = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

export default defineConfig({
  // Relative addresses let the site be served under any path.
  base: "./",
  build: {
    // An inlined worker or font would need a looser Content Security Policy.
    assetsInlineLimit: 0,
    // Preloads name chunks by address, which would be wrong once another bundler has taken in `lagline/element`.
    modulePreload: false,
    license: { fileName: "LICENSES.md" },
    rolldownOptions: {
      input: {
        index: here("index.html"),
        frame: here("frame.html"),
        served: here("served.html"),
        lagline: here("src/embed/loader.ts"),
      },
      output: { entryFileNames: ({ name }) => (name === "lagline" ? "embed/lagline.js" : "assets/[name]-[hash].js") },
    },
  },
});
