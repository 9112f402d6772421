declare module 'jstat' {
  interface Library {
    beta: { inv(p: number, alpha: number, beta: number): number };
  }
  const library: Library;
  export default library;
}
