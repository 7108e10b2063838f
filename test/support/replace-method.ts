import { onTestFinished } from 'vitest'

/** Puts `replacement(original, ...args)` in place of a class's method until the test ends. */
export function replaceMethod(Class, name, replacement) {
  const original = Class.prototype[name]
  Class.prototype[name] = function (...args) {
    return replacement.call(this, original.bind(this), ...args)
  }
  const restore = () => {
    Class.prototype[name] = original
  }
  onTestFinished(restore)
  return restore
}
