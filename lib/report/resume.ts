export { resumeCommand } from './commands.ts';
