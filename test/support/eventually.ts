import { expect } from 'vitest'
import { SECOND } from '../../src/time.ts'

/** For a Worker that runs in real time. It gives up before the test does, so that the failure shows the last value. */
export const eventually = (read) => expect.poll(read, { timeout: 50 * SECOND, interval: 200 })
