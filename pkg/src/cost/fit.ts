// Fits the model's speeds to real refreshes, by the logarithms of the errors, so that no one slow refresh decides.

/** A real refresh, with what the model gave for its like. Times are in milliseconds. */
export interface Sample {
  duration: number;
  compilation: number | undefined;
  /** The assumption that gives its compilation time. */
  compiledBy: string;
  /** The part of its modelled execution that grows with its rows. */
  growing: number;
}

export type Figures = Record<string, number>;

/** From a sixty-fourth to 64 times, about 4% apart. */
const FACTORS = Array.from({ length: 193 }, (_, step) => 2 ** ((step - 96) / 16));
/** A slight pull towards the figure as it was, which keeps one that the history says nothing about. */
const INERTIA = 0.02;
const ROUNDS = 4;
/** As in docs/fidelity.md, the range is to hold four refreshes in five. */
const COVERED = 0.8;

export function quantile(numbers: number[], share = 0.5): number {
  return numbers.toSorted((a, b) => a - b)[Math.floor(share * (numbers.length - 1) + 0.5)] ?? NaN;
}

/** `old` are the figures under which the samples were modelled. */
export function predict({ compiledBy, growing }: Sample, old: Figures, figures: Figures): number {
  const figure = (name: string): number => Number(figures[name] ?? old[name]);
  return figure(compiledBy) + figure("executionMs") + (growing * Number(old.rowsPerSecond)) / figure("rowsPerSecond");
}

export function errorsOf(samples: Sample[], old: Figures, figures: Figures): number[] {
  const ratios = samples.map((sample) => predict(sample, old, figures) / sample.duration);
  return ratios.map((ratio) => Math.max(ratio, 1 / ratio));
}

export function fit(samples: Sample[], old: Figures): Figures {
  const figures: Figures = {};
  const unknown = ["rowsPerSecond", "executionMs"];
  for (const name of new Set(samples.map(({ compiledBy }) => compiledBy))) {
    const stated = samples.flatMap(({ compiledBy, compilation }) =>
      compiledBy === name && compilation ? [compilation] : [],
    );
    if (stated.length > 0) figures[name] = quantile(stated);
    else unknown.push(name);
  }
  for (let round = 0; round < ROUNDS; round++) {
    for (const name of unknown) {
      const losses = FACTORS.map((factor) => {
        const errors = errorsOf(samples, old, { ...figures, [name]: Number(old[name]) * factor });
        return (
          errors.reduce((sum, error) => sum + Math.log(error), 0) / errors.length + INERTIA * Math.abs(Math.log(factor))
        );
      });
      const best = Number(old[name]) * Number(FACTORS[losses.indexOf(Math.min(...losses))]);
      figures[name] = Math.max(1, Number(best.toPrecision(3)));
    }
  }
  return figures;
}

/** The range that the errors on other refreshes call for. Work that the history does not cover keeps its own. */
export function rangeFor(errors: number[], old: Figures): Figures {
  const measuredError = Math.min(100, Math.ceil(100 * quantile(errors, COVERED)) / 100);
  return { measuredError, extrapolatedError: Math.max(measuredError, Number(old.extrapolatedError)) };
}
