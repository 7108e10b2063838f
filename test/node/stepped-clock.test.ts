import { expect, onTestFinished, test } from 'vitest'
import { realYield, SteppedClock } from '../support/stepped-clock.ts'

test('sleepers overlap, and each wakes at its own time', async () => {
  const clock = new SteppedClock()
  const start = clock.now
  const wake = (ms) => clock.sleep(ms).then(() => clock.now - start)
  expect(await Promise.all([3000, 1000, 2000].map(wake))).toEqual([3000, 1000, 2000])
})

test('a deadline ends the call that hangs, and no other', async () => {
  const clock = new SteppedClock()
  const start = clock.now
  const globals = clock.deadlineGlobals()
  const deadline = (ms) => {
    const controller = new globals.AbortController()
    const timer = globals.setTimeout(() => controller.abort(new DOMException('Late', 'TimeoutError')), ms)
    onTestFinished(() => clearTimeout(timer))
    return controller.signal
  }
  const [bystander, signal] = [deadline(10_000), deadline(30_000)]
  await expect(clock.sleep(Infinity, signal)).rejects.toMatchObject({ name: 'TimeoutError' })
  expect(clock.now - start).toBe(30_000)
  expect(bystander.aborted).toBe(false)
})

test('no sleeper wakes during a hold, unless its owner is dead', async () => {
  const clock = new SteppedClock()
  const start = clock.now
  clock.hold(() => new Promise(() => {}), { dead: true })
  const sleeper = clock.sleep(1000)
  await clock.hold(async () => {
    for (let turn = 0; turn < 5; turn++) await realYield()
    expect(clock.now).toBe(start)
  })
  await sleeper
  expect(clock.now - start).toBe(1000)
})
