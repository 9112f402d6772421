import { createRequire } from 'node:module';
import { join } from 'node:path';
import { installRoot } from '../../system/install.ts';

/** Set by the compiler, to the bundle of `browser/main.ts`. */
declare const PAGE_SCRIPT: string | undefined;

/** Source that is run uncompiled, as in the tests, has it bundled here. */
export const SCRIPT: string =
  typeof PAGE_SCRIPT === 'string'
    ? PAGE_SCRIPT
    : createRequire(import.meta.url)(join(installRoot, 'scripts', 'compile.cjs')).bundlePageScript();
