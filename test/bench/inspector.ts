import { once } from 'node:events'
import { mkdir, writeFile } from 'node:fs/promises'
import { dirname } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { withDeadline } from '../../src/time.ts'

const HEAP_SAMPLE_MS = 250
const ANSWER_WITHIN_MS = 60_000

/** A DevTools session with the Worker's isolate. Locally, every Durable Object lives in that one isolate. */
export class Inspector {
  #socket
  #lastId = 0
  #answers = new EventTarget()

  static async connect(port) {
    const inspector = new Inspector()
    const socket = new WebSocket(`ws://127.0.0.1:${port}/ws`, { headers: { origin: 'http://127.0.0.1' } })
    inspector.#socket = socket
    socket.addEventListener('message', ({ data }) => {
      const detail = JSON.parse(data)
      inspector.#answers.dispatchEvent(new CustomEvent(String(detail.id), { detail }))
    })
    await once(socket, 'open')
    // Wrangler turns these on for a DevTools window, and the first would copy every page from Stripe.
    for (const domain of ['Network', 'Debugger']) await inspector.#call(`${domain}.disable`)
    return inspector
  }

  async #call(method) {
    const id = ++this.#lastId
    this.#socket.send(JSON.stringify({ id, method }))
    const [{ detail }] = await withDeadline(ANSWER_WITHIN_MS, (signal) => once(this.#answers, String(id), { signal }))
    if (detail.error) throw new Error(`${method}: ${detail.error.message}`)
    return detail.result
  }

  /** Samples the heap and its buffers, in bytes. They include garbage, unless that is collected before each sample. */
  async watchHeap(work, { collect }) {
    const samples = []
    let working = true
    const sample = async () => {
      while (working) {
        if (collect) await this.#call('HeapProfiler.collectGarbage')
        const { usedSize, embedderHeapUsedSize, backingStorageSize } = await this.#call('Runtime.getHeapUsage')
        samples.push(usedSize + embedderHeapUsedSize + backingStorageSize)
        await sleep(HEAP_SAMPLE_MS)
      }
    }
    const [result] = await Promise.all([work().finally(() => (working = false)), sample()])
    return { result, samples }
  }

  async profile(path, work) {
    await this.#call('Profiler.enable')
    await this.#call('Profiler.start')
    const result = await work()
    const { profile } = await this.#call('Profiler.stop')
    await mkdir(dirname(path), { recursive: true })
    await writeFile(path, JSON.stringify(profile))
    return result
  }

  close() {
    this.#socket.close()
  }
}
