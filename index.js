// Git holds no bundle, so the first import compiles lib/, as the first command does.
import { load } from './scripts/compile.cjs';

export const { evaluate, validate, compare, UserError } = await load('index');
