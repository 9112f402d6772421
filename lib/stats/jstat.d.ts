declare module 'jstat' {
  interface Library {
    beta: { inv(p: number, alpha: number, beta: number): number };
    normal: {
      cdf(x: number, mean: number, deviation: number): number;
      inv(p: number, mean: number, deviation: number): number;
    };
  }
  const library: Library;
  export default library;
}
