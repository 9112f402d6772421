import type { StoredFile } from '../model/trial.ts';

/** What a package manager or compiler wrote. These folders are counted, and their files are not shown. */
const GENERATED =
  /^(.*?(?:^|\/)(?:node_modules|\.venv|venv|__pycache__|\.tox|\.pytest_cache|\.mypy_cache|\.ruff_cache|\.gradle|\.nuget|\.next|target\/(?:debug|release)|(?:bin|obj)\/(?:Debug|Release)))\//;
const BUILD_FOLDER = /(?:^|\/)(dist|build|out|coverage|target|logs?|\.cache|_site)\//;
const LOG_OR_BUNDLE = /\.(log(\.\d+)?|map|min\.(js|css)|lock)$|(^|\/)(package-lock\.json|pnpm-lock\.yaml|nohup\.out)$/;

export function splitGenerated(files: StoredFile[]): { written: StoredFile[]; generated: Map<string, number> } {
  const generated = new Map<string, number>();
  const written = files.filter(({ path }) => {
    const folder = GENERATED.exec(path)?.[1];
    if (folder) generated.set(folder, (generated.get(folder) ?? 0) + 1);
    return !folder;
  });
  return { written, generated };
}

/** The name of the build folder that a file lies in. */
export function buildFolderOf(path: string): string | undefined {
  return BUILD_FOLDER.exec(path)?.[1];
}

/** Build output, logs and lockfiles: large, and seldom what a task is about. */
export function isByproduct(path: string): boolean {
  return BUILD_FOLDER.test(path) || LOG_OR_BUNDLE.test(path);
}
