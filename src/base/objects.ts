/**
 * `{ ...base, ...more }`, for code that runs once a row. In Node 20, a literal that starts with a spread and then adds
 * a field gives every copy a hidden class of its own. That is eight times slower, and slows all who read the copy.
 */
export const extended = <Base extends object, More extends object>(base: Base, more: More): Base & More =>
  Object.assign({}, base, more);

/** A view of an object in which some methods are replaced. The others still run on the object itself. */
export const withMethods = <Target extends object>(target: Target, methods: Record<string, unknown>): Target =>
  new Proxy(target, {
    get(_, key) {
      const value: unknown = Reflect.get(Object.hasOwn(methods, key) ? methods : target, key);
      return typeof value === 'function' ? value.bind(target) : value;
    },
  });
