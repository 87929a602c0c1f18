// Fetches and compiles the sandbox when a body first runs. It has to block, because `execute` does not return a promise.

import { messageOf } from "../../errors.js";

const modulesByAddress = new Map<string, WebAssembly.Module>();

export function compileSandbox(address: string): WebAssembly.Module {
  try {
    const module = modulesByAddress.get(address) ?? new WebAssembly.Module(read(address));
    if (WebAssembly.Module.customSections(module, "guest").length === 0) throw new Error("That is another wasm.");
    modulesByAddress.set(address, module);
    return module;
  } catch (cause) {
    const cure = "Serve the package's lagline.sandbox.wasm, and pass its address as `sandbox`.";
    throw new Error(`Could not load the JavaScript sandbox from ${address}: ${messageOf(cause)}\n${cure}`, { cause });
  }
}

function read(address: string): BufferSource {
  // Not an import, which bundlers for the browser would try to follow.
  const files = globalThis.process?.getBuiltinModule?.("node:fs");
  if (files && !/^(https?|blob):/.test(address)) {
    const { fileURLToPath } = globalThis.process.getBuiltinModule("node:url");
    return files.readFileSync(address.startsWith("file:") ? fileURLToPath(address) : address) as BufferSource;
  }
  const request = new XMLHttpRequest();
  request.open("GET", address, false);
  // A page that blocks may only ask for text. In this encoding, each character is one byte.
  request.overrideMimeType("text/plain; charset=x-user-defined");
  request.send();
  if (request.status !== 200) throw new Error(`The server answered ${request.status}.`);
  const text = request.responseText;
  return new Uint8Array(text.length).map((_, index) => text.charCodeAt(index));
}
