// The GitHub Action's comment on a pull request: one for each use of the Action, edited by every later run.
import { readFileSync } from 'node:fs';

const { GITHUB_API_URL, GITHUB_SERVER_URL, GITHUB_REPOSITORY, GITHUB_RUN_ID, TOKEN, NUMBER, LABEL, WORK } = process.env;
const PAGE_SIZE = 100;
const marker = `<!-- skill-lab ${encodeURIComponent(LABEL)} -->`;

async function call(method, path, body) {
  const response = await fetch(`${GITHUB_API_URL}/repos/${GITHUB_REPOSITORY}/issues/${path}`, {
    method,
    headers: { authorization: `Bearer ${TOKEN}`, accept: 'application/vnd.github+json' },
    body: body && JSON.stringify({ body }),
    signal: AbortSignal.timeout(30_000),
  });
  if (response.ok) return response.json();
  throw Object.assign(new Error(`GitHub answered ${response.status}`), { status: response.status });
}

/** Anyone can copy the marker, and could rewrite a result that was put into their comment. */
async function findOwn(page = 1) {
  const comments = await call('GET', `${NUMBER}/comments?per_page=${PAGE_SIZE}&page=${page}`);
  const own = comments.find(({ user, body }) => user?.type === 'Bot' && body?.startsWith(marker));
  return own ?? (comments.length < PAGE_SIZE ? undefined : findOwn(page + 1));
}

try {
  const run = `${GITHUB_SERVER_URL}/${GITHUB_REPOSITORY}/actions/runs/${GITHUB_RUN_ID}`;
  const body = `${marker}\n${readFileSync(`${WORK}/report/summary.md`, 'utf8')}\n[The run and its report](${run})`;
  const own = await findOwn();
  await (own ? call('PATCH', `comments/${own.id}`, body) : call('POST', `${NUMBER}/comments`, body));
} catch (error) {
  // The step before this one decides whether the job fails.
  console.log(
    error.status === 403
      ? '::notice title=Skill Lab::No comment was posted. That needs `pull-requests: write`, which a fork never gets.'
      : `::warning title=Skill Lab::The comment could not be posted or updated: ${error.message}.`,
  );
}
