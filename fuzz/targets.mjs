// The targets in JavaScript. Each takes seeded choices, throws at a fault, and says whether its mutant was accepted.

export { objects } from "./objects.mjs";
export { pastes, scenarios } from "./pasted.mjs";
export { links, saves } from "./stored.mjs";
