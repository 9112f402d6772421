/** What a map holds for a key, which is made and added if it is not there yet. */
export function cached<K, V>(map: Map<K, V> | WeakMap<K & object, V>, key: K, make: () => NoInfer<V>): V {
  const value = map.get(key as K & object) ?? make();
  map.set(key as K & object, value);
  return value;
}
