// Every lesson in www/lessons, in the order of their numbers.

import { parseLesson, type Lesson } from "./lesson.ts";

const files = import.meta.glob<string>("../../lessons/*.sql", { query: "?raw", import: "default", eager: true });

export const LESSONS = Object.entries(files).map(([path, text]) => parseLesson(path, text));

export function findLesson(id: string | undefined): Lesson | undefined {
  return LESSONS.find((lesson) => lesson.id === id);
}
