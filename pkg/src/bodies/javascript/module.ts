// Fetches and compiles the sandbox when a body first runs.

import { messageOf } from "../../errors.js";
import { readAddress } from "../../fetch-now.js";

const modulesByAddress = new Map<string, WebAssembly.Module>();

export function compileSandbox(address: string): WebAssembly.Module {
  try {
    const module = modulesByAddress.get(address) ?? new WebAssembly.Module(readAddress(address));
    if (WebAssembly.Module.customSections(module, "guest").length === 0) throw new Error("That is another wasm.");
    modulesByAddress.set(address, module);
    return module;
  } catch (cause) {
    const cure = "Serve the package's lagline.sandbox.wasm, and pass its address as `sandbox`.";
    throw new Error(`Could not load the JavaScript sandbox from ${address}: ${messageOf(cause)}\n${cure}`, { cause });
  }
}
