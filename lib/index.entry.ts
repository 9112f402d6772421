import { libraryOn } from './index.ts';
import { hostFor } from './runs/hosts.ts';

export { UserError } from './model/problem.ts';
export const { evaluate, validate, compare } = libraryOn(hostFor);
