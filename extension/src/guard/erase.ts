// Takes a password out of the objects and the storage in which a page's own script has left it.

/** `objects` are all that the page's world has. A variable in a closure is out of reach. */
export function erase(objects: object[], secret: string, replacement: string): void {
  const spellings = [
    secret,
    JSON.stringify(secret).slice(1, -1),
    encodeURIComponent(secret),
    new URLSearchParams({ "": secret }).toString().slice(1),
  ];
  const bytes = new TextEncoder().encode(secret);
  // A short password is in much of a page's text by chance.
  const holds = (value: unknown): value is string =>
    typeof value === "string" && spellings.some((it) => (secret.length < 8 ? value === it : value.includes(it)));
  const cleaned = (text: string) => spellings.reduce((rest, it) => rest.replaceAll(it, replacement), text);

  for (const object of new Set([...objects, globalThis, globalThis.localStorage, globalThis.sessionStorage])) {
    try {
      if (object instanceof Uint8Array) {
        eraseBytes(object, bytes);
      } else if (object instanceof Map) {
        object.forEach((value, key) => holds(value) && object.set(key, cleaned(value)));
      } else if (object instanceof URLSearchParams || object instanceof FormData) {
        object.forEach((value, key) => holds(value) && object.set(key, cleaned(value)));
      } else if (!ArrayBuffer.isView(object) && object !== spellings) {
        for (const key of Reflect.ownKeys(object)) {
          const value: unknown = Reflect.getOwnPropertyDescriptor(object, key)?.value;
          if (holds(value)) Reflect.set(object, key, cleaned(value));
        }
      }
    } catch {
      // A prototype passes for an instance, and then refuses an instance's methods.
    }
  }
  // The last text that a regular expression matched is kept too.
  /./.exec(" ");
}

function eraseBytes(array: Uint8Array, secret: Uint8Array): void {
  const [first = 0] = secret;
  for (let at = array.indexOf(first); at >= 0; at = array.indexOf(first, at + 1)) {
    if (secret.every((byte, offset) => array[at + offset] === byte)) array.fill(0, at, at + secret.length);
  }
}
