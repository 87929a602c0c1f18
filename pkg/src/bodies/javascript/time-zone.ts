// The offset of the session's time zone, which is what a body's `Date` takes for local time.

/** No zone has changed its offset between two such marks since 1972. */
const QUARTER_HOUR = 900_000;
const LAST_DATE = 8.64e15;
const MAX_REMEMBERED = 10_000;

let zone: { name: string; format: Intl.DateTimeFormat; offsets: Map<number, number> } | undefined;

/** In seconds east of UTC. */
export function offsetAt(millis: number, name: string): number {
  if (zone?.name !== name || zone.offsets.size > MAX_REMEMBERED) {
    const format = new Intl.DateTimeFormat("en", { timeZone: name, timeZoneName: "longOffset" });
    zone = { name, format, offsets: new Map() };
  }
  const mark = Math.floor(Math.max(-LAST_DATE, Math.min(millis, LAST_DATE)) / QUARTER_HOUR) * QUARTER_HOUR;
  let offset = zone.offsets.get(mark);
  if (offset === undefined) {
    const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d+):(\d+)/.exec(zone.format.format(mark)) ?? [];
    zone.offsets.set(mark, (offset = (sign === "-" ? -60 : 60) * (Number(hours) * 60 + Number(minutes))));
  }
  return offset;
}
