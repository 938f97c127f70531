// Finding elements in the document and in its open shadow trees.

export function all<E extends Element>(selector: string, root: ParentNode = document): E[] {
  const trees = [...root.querySelectorAll("*")].flatMap((element) => element.shadowRoot ?? []);
  return [...root.querySelectorAll<E>(selector), ...trees.flatMap((tree) => all<E>(selector, tree))];
}

export const isShown = (element: Element): boolean => element.checkVisibility({ visibilityProperty: true });
