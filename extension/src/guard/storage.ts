// What an origin has stored, which a driver may have written.

interface Item {
  area: "localStorage" | "sessionStorage";
  key: string;
  value: string;
}

const MAX_RECORDS = 200;
const MAX_TEXT = 300;

export function stored(): Item[] {
  const areas = ["localStorage", "sessionStorage"] as const;
  return areas.flatMap((area) => Object.entries<string>(window[area]).map(([key, value]) => ({ area, key, value })));
}

export function remove(items: Item[]): void {
  for (const { area, key } of items) window[area].removeItem(key);
}

/** What the site has stored under the same key since then stays. */
export function restore(items: Item[]): void {
  for (const { area, key, value } of items) {
    if (window[area].getItem(key) === null) window[area].setItem(key, value);
  }
}

/** The short strings in a value, and in any JSON text that it holds. */
function textsIn(value: unknown): string[] {
  if (typeof value !== "string")
    return typeof value === "object" && value && !ArrayBuffer.isView(value)
      ? Object.values(value).flatMap(textsIn)
      : [];
  try {
    if (/^\s*["[{]/.test(value)) return textsIn(JSON.parse(value));
  } catch {
    // It only looked like JSON.
  }
  return value.length <= MAX_TEXT ? [value] : [];
}

export const itemTexts = (items: Item[]): string[] => items.flatMap((item) => textsIn(item.value));

/** Those of its databases, which cannot be set aside without risk to them. */
export async function databaseTexts(): Promise<string[]> {
  const texts = new Set<string>();
  for (const { name = "" } of await indexedDB.databases()) {
    const database = await resultOf(indexedDB.open(name));
    for (const store of database.objectStoreNames) {
      const records: unknown[] = await resultOf(
        database.transaction(store).objectStore(store).getAll(null, MAX_RECORDS),
      );
      for (const text of textsIn(records)) texts.add(text);
    }
    database.close();
  }
  return [...texts];
}

function resultOf<T>(request: IDBRequest<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    request.addEventListener("success", () => resolve(request.result));
    request.addEventListener("error", () => reject(request.error));
  });
}
