// A moment as the reader types it, in the session's time zone.

import { DAY, type Calendar } from "../../format.ts";

const SPELLING = /^(?:(\d{4}-\d\d-\d\d)[ T]+)?(\d\d?):(\d\d)(?::(\d\d))?$/;

/** Such as `2026-01-05 09:30:00`. */
export function spellMoment(instant: number, calendar: Calendar): string {
  return new Date(instant + calendar.offset(instant)).toISOString().slice(0, 19).replace("T", " ");
}

/** A time with no date is on the day shown or, if that would be past `latest`, the day before. NaN if it is no time. */
export function readMoment(text: string, calendar: Calendar, shown: number, latest: number): number {
  const [, date, hours, minutes, seconds = "00"] = SPELLING.exec(text.trim()) ?? [];
  const clock = Date.parse(
    `${date ?? spellMoment(shown, calendar).slice(0, 10)}T${hours?.padStart(2, "0")}:${minutes}:${seconds}Z`,
  );
  if (Number.isNaN(clock)) return NaN;
  // The zone's offset is that of the answer, which a first guess finds even near a change of the clocks.
  const instantOf = (local: number): number => local - calendar.offset(local - calendar.offset(local));
  return date === undefined && instantOf(clock) > latest ? instantOf(clock - DAY) : instantOf(clock);
}
