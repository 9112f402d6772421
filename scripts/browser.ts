// Opens reports in the system's Chromium or Firefox, for tests, benchmarks and the README's picture.
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { findProgram } from '../lib/system/process.ts';
import { ROOT } from './harness.ts';

/** As much of Playwright as the scripts use. Its own types stand with the development tools, out of the compiler's reach. */
export interface Page {
  goto(url: string): Promise<unknown>;
  evaluate(expression: string): Promise<unknown>;
  context(): { newCDPSession(page: Page): Promise<DevTools> };
  screenshot(options: { path: string; fullPage?: boolean }): Promise<unknown>;
  close(): Promise<void>;
}

interface DevTools {
  send(method: string): Promise<{ metrics: { name: string; value: number }[] }>;
}

export interface Browser {
  newPage(options?: { viewport?: { width: number; height: number }; colorScheme?: 'light' | 'dark' }): Promise<Page>;
  close(): Promise<void>;
}

/** Neither can look up a name or use a proxy, so neither reaches the network. */
const BROWSERS = {
  chromium: {
    programs: ['chromium', 'chromium-browser', 'google-chrome'],
    args: [
      '--disable-gpu',
      '--disable-quic',
      '--disable-background-networking',
      '--disable-component-update',
      '--no-proxy-server',
      '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
    ],
  },
  // A stock build, over WebDriver BiDi. From 1.65 on, Playwright sends a command that Firefox ESR 153 lacks.
  firefox: {
    programs: ['firefox-esr', 'firefox'],
    channel: 'moz-firefox',
    firefoxUserPrefs: { 'network.dns.disabled': true, 'network.proxy.type': 0, 'network.trr.mode': 5 },
  },
};

export type BrowserName = keyof typeof BROWSERS;

export function findBrowser(name: BrowserName): string | undefined {
  const found = BROWSERS[name].programs.map((program) => findProgram(program, process.env));
  return process.env[name.toUpperCase()] || found.find(Boolean);
}

export function launchBrowser(name: BrowserName = 'chromium'): Promise<Browser> {
  const executablePath = findBrowser(name);
  if (!executablePath) throw new Error(`${name} is not on PATH. Install it, or name it in ${name.toUpperCase()}.`);
  const { programs: _programs, ...options } = BROWSERS[name];
  const playwright = createRequire(join(ROOT, 'scripts', 'tools', 'package.json'))('playwright-core');
  return playwright[name].launch({ executablePath, ...options });
}
