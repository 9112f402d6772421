import { InvalidArgumentError } from '@commander-js/extra-typings';
import { TOOL_RULE } from '../model/option-table.ts';
import { absolute } from '../system/paths.ts';

/** Parsers for the values of flags. */

export function numberIn(low: number, high: number): (text: string) => number {
  return (text) => {
    const value = text.trim() === '' ? Number.NaN : Number(text);
    if (!(value >= low && value <= high)) throw new InvalidArgumentError(`Give a number from ${low} to ${high}.`);
    return value;
  };
}

export function wholeNumberIn(low: number, high: number): (text: string) => number {
  return (text) => {
    const value = /^\d+$/.test(text) ? Number(text) : Number.NaN;
    if (!(value >= low && value <= high)) throw new InvalidArgumentError(`Give a whole number from ${low} to ${high}.`);
    return value;
  };
}

export const seconds = numberIn(0.001, 604_800);

export function repeated(value: string, earlier: string[] | undefined): string[] {
  return [...(earlier ?? []), value];
}

export function toolRules(value: string, earlier: string[] | undefined): string[] {
  return [...(earlier ?? []), ...(value.match(TOOL_RULE) ?? [])];
}

/** A bare name is left to be looked up on PATH. */
export function programPath(value: string): string {
  return /[\\/]/.test(value) ? absolute(value) : value;
}
