export const randomText = (bytes: number, encoding: 'hex' | 'base64' | 'base64url' = 'hex') =>
  Buffer.from(crypto.getRandomValues(new Uint8Array(bytes))).toString(encoding)
