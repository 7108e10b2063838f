import { CLASSES } from './outside-calls.ts'

/**
 * Calls `observe(binding, state)` before each object's own constructor, by putting a class between each of the Worker's
 * and its base: `super()` looks its target up when it is called. Returns the function that undoes this.
 */
export function onConstruction(observe) {
  const restores = Object.entries(CLASSES).map(([binding, ObjectClass]) => {
    const Base = Object.getPrototypeOf(ObjectClass)
    class Observed extends Base {
      constructor(state, ...rest) {
        super(state, ...rest)
        observe(binding, state)
      }
    }
    Object.setPrototypeOf(ObjectClass, Observed)
    return () => Object.setPrototypeOf(ObjectClass, Base)
  })
  return () => {
    for (const restore of restores) restore()
  }
}
