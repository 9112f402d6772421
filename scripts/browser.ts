// Opens reports in the system's Chromium, for tests, benchmarks and the README's picture.
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { findProgram } from '../lib/system/process.ts';
import { ROOT } from './harness.ts';

/** As much of Playwright as the scripts use. Its own types stand with the development tools, out of the compiler's reach. */
export interface Page {
  goto(url: string): Promise<unknown>;
  evaluate(expression: string): Promise<unknown>;
  screenshot(options: { path: string; fullPage?: boolean }): Promise<unknown>;
  close(): Promise<void>;
}

export interface Browser {
  newPage(options?: { viewport?: { width: number; height: number }; colorScheme?: 'light' | 'dark' }): Promise<Page>;
  close(): Promise<void>;
}

export function findChromium(): string | undefined {
  return (
    process.env.CHROMIUM ||
    ['chromium', 'chromium-browser', 'google-chrome'].map((name) => findProgram(name, process.env)).find(Boolean)
  );
}

export function launchBrowser(): Promise<Browser> {
  const executablePath = findChromium();
  if (!executablePath) throw new Error('Chromium is not on PATH. Install it, or name it in CHROMIUM.');
  const { chromium } = createRequire(join(ROOT, 'scripts', 'tools', 'package.json'))('playwright-core');
  return chromium.launch({
    executablePath,
    args: ['--disable-gpu', '--disable-quic', '--disable-background-networking', '--disable-component-update'],
  });
}
