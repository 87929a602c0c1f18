// Reads a file of the package that few scripts need. It has to block, because `execute` and `load` return no promise.

export function readAddress(address: string): BufferSource {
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
