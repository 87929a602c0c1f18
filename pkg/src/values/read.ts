// Reads a column that the engine wrote.

import { CalendarDate, type Cell, Decimal, Tag, TimeOfDay, Timestamp } from "./cell.js";

/** Up to here, a loop is quicker than a call to the decoder. */
const SHORT_TEXT = 12;
const decoder = /* @__PURE__ */ new TextDecoder("utf-8", { ignoreBOM: true });

export function readColumn<T>(bytes: Uint8Array, convert: (cell: Cell, tag: number) => T): T[] {
  const reader = new Reader(bytes);
  const values: T[] = [];
  while (!reader.isDone) {
    const { tag } = reader;
    values.push(convert(reader.cell(), tag));
  }
  return values;
}

class Reader {
  readonly #bytes: Uint8Array;
  readonly #view: DataView;
  #offset = 0;

  constructor(bytes: Uint8Array) {
    this.#bytes = bytes;
    this.#view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  get isDone(): boolean {
    return this.#offset === this.#bytes.length;
  }

  /** Of the next cell. It alone tells a JSON null from SQL NULL. */
  get tag(): number {
    return this.#view.getUint8(this.#offset);
  }

  cell(): Cell {
    const tag = this.#byte();
    switch (tag) {
      case Tag.null:
      case Tag.jsonNull:
        return null;
      case Tag.false:
      case Tag.true:
        return tag === Tag.true;
      case Tag.smallNumber: {
        const scale = this.#byte();
        return scale ? new Decimal(this.#float(), scale) : this.#float();
      }
      case Tag.largeNumber: {
        const scale = this.#byte();
        const low = this.#view.getBigUint64(this.#take(8), true);
        return new Decimal((this.#view.getBigInt64(this.#take(8), true) << 64n) + low, scale);
      }
      case Tag.float:
        return this.#float();
      case Tag.text:
        return this.#text();
      case Tag.binary:
        return this.#bytes.slice(this.#take(this.#count()), this.#offset);
      case Tag.date:
        return new CalendarDate(this.#float());
      case Tag.time:
        return new TimeOfDay(this.#float());
      case Tag.wallClock:
      case Tag.instant:
        return new Timestamp(this.#float(), this.#count(), tag === Tag.instant);
      case Tag.array:
        return Array.from({ length: this.#count() }, () => this.cell());
      case Tag.object:
        return new Map(Array.from({ length: this.#count() }, () => [this.#text(), this.cell()]));
      default:
        throw new Error(`The engine wrote a value with the unknown tag ${tag}.`);
    }
  }

  /** Moves past `length` bytes, and returns where they start. */
  #take(length: number): number {
    this.#offset += length;
    return this.#offset - length;
  }

  #byte(): number {
    return this.#view.getUint8(this.#take(1));
  }

  #count(): number {
    return this.#view.getUint32(this.#take(4), true);
  }

  #float(): number {
    return this.#view.getFloat64(this.#take(8), true);
  }

  #text(): string {
    const start = this.#take(this.#count());
    return this.#shortAscii(start) ?? decoder.decode(this.#bytes.subarray(start, this.#offset));
  }

  #shortAscii(start: number): string | undefined {
    if (this.#offset - start > SHORT_TEXT) return undefined;
    let text = "";
    for (let index = start; index < this.#offset; index++) {
      const code = this.#view.getUint8(index);
      if (code > 0x7f) return undefined;
      text += String.fromCharCode(code);
    }
    return text;
  }
}
