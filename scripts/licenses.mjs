// Gathers the licences of the crates in the wasm and the npm packages in the bundles, which must travel with them.

import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { WASM_TARGET } from "./setup.mjs";
import { output } from "./shell.mjs";

/** Each distinct text once, under the crates that it covers. */
export function crateLicenses() {
  const tree = `tree --package lagline-wasm --target ${WASM_TARGET} --edges normal,no-proc-macro --prefix none`;
  const linked = new Set(output("cargo", tree.split(" ")).match(/^\S+ v\S+/gm));
  const { packages } = JSON.parse(
    output("cargo", ["metadata", "--format-version=1", "--filter-platform", WASM_TARGET]),
  );
  const cratesByText = new Map();
  for (const { name, version, source, license, manifest_path } of packages) {
    if (!source || !linked.has(`${name} v${version}`)) continue;
    for (const text of licenseTexts(dirname(manifest_path)) ?? [license]) {
      cratesByText.set(text, [...(cratesByText.get(text) ?? []), `${name} ${version}`]);
    }
  }
  return [...cratesByText].map(([text, crates]) => `==== ${crates.join(", ")}\n\n${text}\n\n`).join("");
}

/** Those of the packages that these files come from. */
export function packageLicenses(files) {
  const folders = new Set(files.flatMap((file) => /^.*node_modules[\\/](?:@[^\\/]+[\\/])?[^\\/]+/.exec(file) ?? []));
  const sections = [...folders].sort().map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
    return `==== ${name} ${version}\n\n${(licenseTexts(folder) ?? [license]).join("\n\n")}\n\n`;
  });
  return sections.join("");
}

function licenseTexts(folder) {
  const isLicense = (entry) => entry.isFile() && /^(licen[cs]e|notice|copying)/i.test(entry.name);
  const files = readdirSync(folder, { withFileTypes: true }).filter(isLicense);
  return files.length > 0 ? files.map(({ name }) => readFileSync(join(folder, name), "utf8").trim()) : undefined;
}
