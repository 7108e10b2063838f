export const SIGN_IN = '/console/sign-in'
export const SIGN_OUT = '/console/sign-out'
export const NEW_PIPELINE = '/console/new'
export const TOKENS = '/console/tokens'

export const pipelinePath = (id: string, ...parts: string[]) =>
  `/console/pipelines/${[id, ...parts].map(encodeURIComponent).join('/')}`

/** The path of `target` if it is a page of this console. A redirect must never lead anywhere else. */
export function ownPath(target: string | undefined, requestUrl: string) {
  const url = target ? URL.parse(target, requestUrl) : null
  if (!url || url.origin !== new URL(requestUrl).origin) return undefined
  return url.pathname === '/' || url.pathname.startsWith('/console/') ? url.pathname + url.search : undefined
}
