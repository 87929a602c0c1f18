// Tells formats apart by how their files begin.

export const isGzip = startingWith("\x1f\x8b");
export const isParquet = startingWith("PAR1\x15");
export const isZip = startingWith("PK\x03\x04");
export const isOldExcel = startingWith("\xd0\xcf\x11\xe0");

function startingWith(signature: string): (bytes: Uint8Array) => boolean {
  return (bytes) => String.fromCharCode(...bytes.subarray(0, signature.length)) === signature;
}
