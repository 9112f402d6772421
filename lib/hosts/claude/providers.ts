import type { Env } from '../../system/process.ts';

export interface Provider {
  flag: string;
  /** It is part of each trial's key. */
  name: string;
  /** Its cloud SDK's own variables. */
  variables: RegExp;
}

const AWS = /^AWS_/;
const GOOGLE = /^(GOOGLE_|GCLOUD_|CLOUDSDK_|CLOUD_ML_|VERTEX_|GCE_METADATA_|METADATA_SERVER_DETECTION$)/;
const AZURE = /^(AZURE_|IDENTITY_(ENDPOINT|HEADER)$|MSI_(ENDPOINT|SECRET)$)/;

/** Where several are chosen, the first is taken. */
export const PROVIDERS: Provider[] = [
  { flag: 'CLAUDE_CODE_USE_BEDROCK', name: 'Amazon Bedrock', variables: AWS },
  { flag: 'CLAUDE_CODE_USE_VERTEX', name: 'Google Vertex AI', variables: GOOGLE },
  { flag: 'CLAUDE_CODE_USE_FOUNDRY', name: 'Microsoft Foundry', variables: AZURE },
  { flag: 'CLAUDE_CODE_USE_ANTHROPIC_AWS', name: 'Claude Platform on AWS', variables: AWS },
  { flag: 'CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD', name: 'Claude Platform on Google Cloud', variables: GOOGLE },
  { flag: 'CLAUDE_CODE_USE_MANTLE', name: 'Amazon Bedrock (Mantle)', variables: AWS },
];

/** A flag is read as Claude Code reads it. */
export function providerIn(env: Env): Provider | undefined {
  return PROVIDERS.find(({ flag }) => /^(1|true|yes|on)$/i.test(env[flag]?.trim() ?? ''));
}
