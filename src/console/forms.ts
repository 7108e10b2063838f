import type { ContentfulStatusCode } from 'hono/utils/http-status'
import { ApiError } from '../api/client.ts'
import type { ConsoleContext } from './context.ts'
import { bad, leaveNotice, type Notice } from './notice.ts'
import { ownPath } from './paths.ts'

export interface Form {
  all(name: string): string[]
  /** Trimmed. A blank field counts as absent. */
  optional(name: string): string | undefined
  /** Blank if absent, which leaves it to the API to say what is wrong. */
  text(name: string): string
}

function toForm(body: Record<string, unknown>): Form {
  const all = (name: string) => [body[name]].flat().filter((value) => typeof value === 'string')
  const text = (name: string) => all(name)[0]?.trim() ?? ''
  return { all, text, optional: (name) => text(name) || undefined }
}

export const emptyForm = toForm({})

export const readForm = async (c: ConsoleContext) => toForm(await c.req.parseBody({ all: true }))

export const invalid = (message: string) => new ApiError(400, 'invalid_request', message)

export const statusOf = (error: ApiError) => error.status as ContentfulStatusCode

/** A refusal belongs next to the form. All else, a 401 included, is thrown on to the error page. */
export function refusalOf(error: unknown) {
  if (error instanceof ApiError && error.status !== 401) return error
  throw error
}

export function redirectWith(c: ConsoleContext, path: string, notice: Notice) {
  leaveNotice(c, notice)
  return c.redirect(path, 303)
}

/** Runs a form's action, then returns to the page that it was on (or `fallback`) and says how it went. */
export async function act(c: ConsoleContext, fallback: string, action: (form: Form) => Promise<Notice>) {
  const notice = await action(await readForm(c)).catch((error) => bad(refusalOf(error).message))
  return redirectWith(c, ownPath(c.req.header('referer'), c.req.url) ?? fallback, notice)
}

const PAGE_SIZE = 25

export const pageQuery = (c: ConsoleContext) => ({
  limit: PAGE_SIZE,
  starting_after: c.req.query('after') || undefined,
})
